package adopt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapguard/tapguard/internal/fact"
)

// Package web takes the shared variable ADMIN, and only package db knows that it is a secret.
func TestASecretToAnotherPackageIsNotWritten(t *testing.T) {
	const marksIt, takesIt = "variables: [{name: ADMIN, sensitive: true}],", "variables: [{name: ADMIN}],"
	for name, c := range map[string]struct {
		inPackage, inEntry string // of db
		record, source     bool   // which of them db has
		secret             bool
	}{
		"its record marks it":       {inPackage: marksIt, record: true, secret: true},
		"its source marks it":       {inPackage: marksIt, source: true, secret: true},
		"nothing can be read of it": {inPackage: takesIt, secret: true},
		"it sets a password":        {inEntry: "overrides: {c: {h: {variables: [{name: admin, path: db.password}]}}}", record: true, secret: true},
		"it is filled into one":     {inEntry: "overrides: {c: {h: {values: [{path: db, value: {password: '${admin}'}}]}}}", record: true, secret: true},
		"it is filled into an env":  {inEntry: "overrides: {c: {h: {values: [{path: env, value: [{name: DB_PASS, value: '${admin}'}]}]}}}", record: true, secret: true},
		"its record has no secret":  {inPackage: takesIt, record: true},
		"its source has no secret":  {inPackage: takesIt, source: true},
		"it sets an ordinary value": {inEntry: "overrides: {c: {h: {variables: [{name: admin, path: db.user}]}}}", record: true},
	} {
		t.Run(name, func(t *testing.T) {
			input := func(deployedAs string) Input {
				s := newSite()
				s.deploy(t, fact.ID{Name: "db"}, "oci://r.example/db:1", definition("db", c.inPackage, "", ""))
				if !c.record {
					s.records = nil
				}
				if !c.source {
					clear(s.sources)
				}
				s.deploy(t, fact.ID{Name: deployedAs}, "oci://r.example/web:1", definition("web", takesIt, "", ""))
				text := fmt.Sprintf(`packages: [{name: %s, repository: r.example/web, ref: "1"}, {name: db, repository: r.example/db, ref: "1", %s}]`, deployedAs, c.inEntry)
				in, err := s.input(t, text, "shared: {admin: hunter2}")
				must(t, err)
				return in
			}
			adoption, err := Bundle(t.Context(), input("web"), []string{"web"})
			must(t, err)
			script, err := Handover(t.Context(), input("alias"), fact.ID{Name: "alias"}, "oci://r.example/web:1")
			must(t, err)

			for _, written := range []string{said(adoption), string(script.Text)} {
				if strings.Contains(written, "hunter2") == c.secret || strings.Contains(written, "sensitive_vars") != c.secret {
					t.Errorf("want secret = %t in\n%s", c.secret, written)
				}
			}
			if strings.Contains(string(adoption.secrets), "hunter2") != c.secret {
				t.Errorf("want secret = %t in\n%s", c.secret, adoption.secrets)
			}
		})
	}
}
