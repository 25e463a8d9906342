apps: ###ZARF_VAR_APPS###
tag: "###ZARF_VAR_TAG###"
