variables:
  shop:
    domain: shop.example
    db_password: not-a-real-password
