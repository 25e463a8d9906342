apiVersion: v2
name: shop
description: Any number of applications, of five objects each. A new tag changes every object.
version: 1.0.0
