package render

import (
	"regexp"
	"strings"
	"testing"
	"text/template"

	"github.com/google/go-cmp/cmp"
)

func TestStandIns(t *testing.T) {
	const key = `(genPrivateKey "ecdsa")`
	const cert = `^-----BEGIN CERTIFICATE-----\n`
	// Each form is that of sprig's own result too.
	for expression, form := range map[string]string{
		`randAlpha 1`:                          `^[a-zA-Z]$`,
		`randAlphaNum 1 | lower`:               `^[a-z0-9]$`,
		`randAscii 20`:                         `^[ -~]{20}$`,
		`randNumeric 4`:                        `^\d{4}$`,
		`randInt 5 7`:                          `^[56]$`,
		`randBytes 4`:                          `^[\w+/]{6}==$`,
		`uuidv4`:                               `^\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}$`,
		`shuffle "aé"`:                         `^(aé|éa)$`,
		`index (keys (dict 1 1 2 2 3 3)) 1`:    `^[123]$`,
		`values (dict "a" 1 "b" 2) | join ""`:  `^(12|21)$`,
		`bcrypt "a"`:                           `^\$2a\$10\$[./\w]{53}$`,
		`htpasswd "me" "a"`:                    `^me:\$2a\$10\$[./\w]{53}$`,
		`encryptAES "key" "text"`:              `^[\w+/]{43}=$`,
		`tpl "{{ randAlpha 3 }}" .`:            `^[a-zA-Z]{3}$`,
		`now | unixEpoch`:                      `^\d{10}$`,
		`now | date "Mon"`:                     `^\w{3}$`,
		`date "2006" "no date"`:                `^\d{4}$`,
		`dateInZone "15" 1.5 "UTC"`:            `^\d\d$`,
		`date_in_zone "04" nil "UTC"`:          `^\d\d$`,
		`htmlDate ""`:                          `^\d{4}-\d\d-\d\d$`,
		`htmlDateInZone "" "UTC"`:              `^\d{4}-\d\d-\d\d$`,
		`ago 0`:                                `^\d+h\d+m\d+s$`,
		`durationRound (toDate "2006" "1990")`: `^\d\dy$`,

		`genPrivateKey "ed25519"`:                                                                 `^-----BEGIN PRIVATE KEY-----\n`,
		`(genCA "a" 1).Key`:                                                                       `^-----BEGIN (RSA )?PRIVATE KEY-----\n`,
		`(genCAWithKey "a" 1 ` + key + `).Cert`:                                                   cert,
		`(genSelfSignedCert "a" (list "::1") nil 1).Cert`:                                         cert,
		`(genSelfSignedCertWithKey "a" nil nil 1 ` + key + `).Cert`:                               cert,
		`(genSignedCert "a" nil (list "b") 1 $ca).Cert`:                                           cert,
		`(genSignedCertWithKey "a" nil nil 1 $ca ` + key + `).Cert`:                               cert,
		`(genSignedCert "a" nil nil 1 (buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key))).Cert`: cert,
	} {
		text := "{{ " + expression + " }}"
		if strings.Contains(text, "$ca") {
			text = `{{ $ca := genCAWithKey "ca" 1 ` + key + ` }}` + text
		}
		job := jobOf(t, printing(text))
		got := sound(t, inProcess(job, nothingFound))
		if got.Again == nil {
			t.Errorf("%s: both renderings give %q", expression, printed(t, got.Output))
			continue
		}
		for _, result := range []string{printed(t, got.Output), printed(t, *got.Again), withSprig(t, text)} {
			if !regexp.MustCompile(form).MatchString(result) {
				t.Errorf("%s gives %q, want %s", expression, result, form)
			}
		}
		if diff := cmp.Diff(got, inProcess(job, nothingFound)); diff != "" {
			t.Errorf("%s, rendered anew: %s", expression, diff)
		}
	}
}

// withSprig runs a template with the real functions.
func withSprig(t *testing.T, text string) string {
	t.Helper()
	tpl := func(text string, _ any) string { return withSprig(t, text) }
	var result strings.Builder
	must(t, template.Must(template.New("").Funcs(sprigs()).Funcs(template.FuncMap{"tpl": tpl}).Parse(text)).Execute(&result, 0))
	return result.String()
}

func TestWhatIsNotRandomIsNotGenerated(t *testing.T) {
	for _, text := range []string{
		`{{ keys (dict "b" 1 "a" 2) | sortAlpha }} {{ keys (dict "b" 1) (dict "a" 2) }} {{ keys | toJson }} {{ values dict | toJson }}`,
		`{{ default (randAlpha 8) "given" }}{{ randAlpha 0 }}`,
		`{{ dateInZone "2006-01-02" 86400 "UTC" }} {{ toDate "2006" "1999" | date "06" }} {{ durationRound "2h5m" }}`,
		`{{ encryptAES "key" "sixteen letters." | decryptAES "key" }}{{ encryptAES "key" "" }}`,
		`{{ htpasswd "a:b" "c" }} {{ genPrivateKey "other" }}`,
	} {
		got := sound(t, inProcess(jobOf(t, printing(text)), nothingFound))
		if result, want := printed(t, got.Output), withSprig(t, text); result != want || got.Again != nil {
			t.Errorf("%s gives %q and again %v, want %q alone", text, result, got.Again, want)
		}
	}
}

// A field is known to be secret because it changes with the secret.
func TestAStandInChangesWithItsSecret(t *testing.T) {
	for _, expression := range []string{`bcrypt .Values.a`, `htpasswd "me" .Values.a`, `encryptAES .Values.a "x"`, `(genCA .Values.a 1).Cert`} {
		job := jobOf(t, printing("{{ "+expression+" }}"))
		job.Values = valuesOf(t, "a: one")
		one := printed(t, inProcess(job, nothingFound).Output)
		job.Values = valuesOf(t, "a: two")
		if printed(t, inProcess(job, nothingFound).Output) == one {
			t.Errorf("%s gives %q for both", expression, one)
		}
	}
}

func TestAFailureThatDependsOnTheTimeIsNotForetold(t *testing.T) {
	for _, comparison := range []string{"After", "Before"} {
		text := `{{ if (now).` + comparison + ` (toDate "2006" "2030") }}{{ fail "not now" }}{{ end }}`
		got := inProcess(jobOf(t, printing(text)), nothingFound)
		if got.Problem != "whether the chart renders depends on a random result or on the time" || got.Failure.Summary != "" {
			t.Errorf("%s: problem %q, failure %q", comparison, got.Problem, got.Failure)
		}
	}
}
