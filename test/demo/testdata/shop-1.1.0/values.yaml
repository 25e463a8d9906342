domain: "###ZARF_VAR_DOMAIN###"
dbPassword: "###ZARF_VAR_DB_PASSWORD###"
