//go:build outside

package render

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/tapguard/tapguard/test/bed"
)

// These tests deploy with the real Zarf, which UDS CLI holds in the same version as the provider.
// TestOutsideRecord writes what it stored into the samples.
//
//	TAPGUARD_TEST_UDS=/path/to/uds go test -tags outside ./internal/render -run Outside

func TestOutsideRecord(t *testing.T) {
	site := newSite(t)
	for _, s := range samples(t) {
		t.Run(s.name, func(t *testing.T) {
			s.archive.Files = slices.DeleteFunc(s.archive.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, "recorded/") })
			site.create(t, s)
			for revision := 1; revision <= s.Revisions; revision++ {
				for _, file := range site.deploy(t, s) {
					file.Name = fmt.Sprintf("recorded/%d/%s", revision, file.Name)
					s.archive.Files = append(s.archive.Files, file)
				}
			}
			must(t, os.WriteFile(s.path, txtar.Format(s.archive), 0o600))
		})
	}
}

// These samples are too large to keep.
func TestOutsideLargeReleases(t *testing.T) {
	site := newSite(t)
	deploy := func(name, files string) (sample, string) {
		s := sample{name: name, archive: txtar.Parse([]byte(files))}
		site.create(t, s)
		return s, string(site.deploy(t, s)[0].Data)
	}
	configMap := func(name, value string) string {
		return fmt.Sprintf("-- chart/templates/%s.yaml --\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: %[1]s}\ndata:\n  a: %s\n", name, value)
	}

	for length, isCut := range map[int]bool{1<<20 - 1: false, 1 << 20: true} {
		long := fmt.Sprintf(`{{ repeat %d "x" }}`, length-len("  a: "))
		s, stored := deploy(fmt.Sprint("line-", length), configMap("a", long)+configMap("b", "follows"))
		if strings.Contains(stored, "follows") == isCut || (s.render(t, 1).Failure.Summary != "") != isCut {
			t.Errorf("a line of %d bytes: Zarf stored %.200q, and the failure is %q", length, stored, s.render(t, 1).Failure)
		}
	}

	noise := func(size int) string {
		data := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{byte(size >> 10)}).Read(data)
		return base64.StdEncoding.EncodeToString(data)
	}
	s, _ := deploy("large", configMap("a", noise(150<<10))+"-- chart/files/a --\n"+noise(200<<10))
	size, err := strconv.Atoi(strings.TrimSpace(site.output(t, s, "kubectl get secrets -n large -l owner=helm -o json | jq '.items[0].data.release | @base64d | length'")))
	must(t, err)
	told := s.render(t, 1).StoredSize
	t.Logf("Helm stores %d bytes, and %d were told", size, told)
	if told < size*99/100 || told > size*101/100 {
		t.Error("that is off by more than 1%")
	}
}

// A site is a cluster that Zarf takes for one with its agent.
type site struct{ *bed.Shell }

func newSite(t *testing.T) site {
	t.Helper()
	cluster, err := bed.StartCluster(t.Context())
	must(t, err)
	t.Cleanup(cluster.Close)

	dir := t.TempDir()
	must(t, bed.Link(dir+"/bin", "kubectl", "helm", "jq"))
	must(t, os.Symlink(os.Getenv("TAPGUARD_TEST_UDS"), dir+"/bin/uds"))
	agent, err := new(standIns).certificate("agent", nil, nil, 1, nil, new(standIns).privateKey(""))
	must(t, err)
	env := append(bed.Env(dir), "PATH="+dir+"/bin:"+os.Getenv("PATH"), "KUBECONFIG="+cluster.Kubeconfig, "CERT="+agent.Cert)

	s := site{&bed.Shell{Dir: dir, Env: env}}
	must(t, s.Run(t.Context(), ".", `kubectl get secret -n zarf zarf-state -o json |
		jq '.data.state |= (@base64d | fromjson | .agentTLS = ({ca: env.CERT, cert: env.CERT, key: env.CERT} | map_values(@base64)) | tojson | @base64)' |
		kubectl replace -f -`))
	return s
}

// create makes a sample's package, and the objects that it expects.
func (site site) create(t *testing.T, s sample) {
	t.Helper()
	type fields = map[string]any
	files := map[string]string{"values.yaml": s.text("values.yaml"), "cluster.yaml": s.text("cluster.yaml")}
	release := fields{"name": "web", "namespace": s.name, "noWait": !s.Wait}
	if s.Override {
		release["namespace"] = "overridden"
	}
	component := fields{"name": "main", "required": true}

	for _, file := range s.chart() {
		files["chart/"+file.Name] = string(file.Data)
	}
	var raw []string
	for _, file := range s.under("raw/") {
		files[file.Name] = string(file.Data)
		raw = append(raw, file.Name)
	}
	if raw != nil {
		release["files"] = raw
		component["manifests"] = []fields{release}
	} else {
		release["localPath"], release["version"], release["valuesFiles"] = "chart", "1.0.0", []string{"values.yaml"}
		component["charts"] = []fields{release}
	}

	var declared []fields
	for text, v := range variables {
		name := strings.TrimPrefix(strings.Trim(text, "#"), "ZARF_VAR_")
		declared = append(declared, fields{"name": name, "default": v.Value, "autoIndent": v.AutoIndent})
	}
	definition, err := json.Marshal(fields{
		"kind": "ZarfPackageConfig", "metadata": fields{"name": s.name, "version": "1.0.0"},
		"variables": declared, "components": []fields{component},
	})
	must(t, err)
	files["zarf.yaml"] = string(definition)

	must(t, site.Write(s.name, files))
	site.output(t, s, "uds zarf package create . --confirm --skip-sbom; test ! -s cluster.yaml || kubectl apply -f cluster.yaml")
}

// sourceComment names a temporary file.
var sourceComment = regexp.MustCompile(`(?m)^# Source: .*\n`)

// deploy returns the files of one deployment's recording. The first is the manifest, or else the failure.
func (site site) deploy(t *testing.T, s sample) []txtar.File {
	t.Helper()
	command := "uds zarf package deploy zarf-package-* --confirm --no-color"
	if s.Override {
		command += " --namespace " + s.name
	}
	if s.Connected {
		command += " --connected"
	}
	if out, err := site.Command(t.Context(), s.name, command).CombinedOutput(); err != nil {
		_, reason, found := strings.Cut(string(out), "unable to install chart ")
		if !found {
			t.Fatalf("%v\n%s", err, out)
		}
		reason, _, _ = strings.Cut(reason, ": if you need to remove")
		return []txtar.File{{Name: "failed", Data: []byte(regexp.MustCompile(`/\S+/chart.yaml`).ReplaceAllString(reason, "chart.yaml"))}}
	}

	release := s.job(t, 1).Release
	var files []txtar.File
	for _, part := range []struct{ name, script string }{
		{"manifest.yaml", fmt.Sprintf("helm get manifest %s -n %s", release.Name, s.name)},
		{"hooks.yaml", fmt.Sprintf("helm get hooks %s -n %s", release.Name, s.name)},
		{"namespaces.yaml", "kubectl get namespaces -l recorded=" + s.name + ` -o json |
			jq -cr '.items[] | "---", {apiVersion, kind, metadata: (.metadata | {name, labels} | del(.labels["kubernetes.io/metadata.name"]))}'`},
	} {
		if text := site.output(t, s, part.script); text != "" {
			files = append(files, txtar.File{Name: part.name, Data: []byte(sourceComment.ReplaceAllString(text, ""))})
		}
	}
	return files
}

func (site site) output(t *testing.T, s sample, script string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := site.Command(t.Context(), s.name, script)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	return string(out)
}
