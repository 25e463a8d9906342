package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/tapguard/tapguard/test/bed"
	"github.com/tapguard/tapguard/test/bed/kube"
)

// check guards a plan that is already JSON, so that no engine is timed.
const check = "tf guard check plan.json"

// configure empties the cluster and initializes dir with one configuration.
func (b *bench) configure(dir, config string) error {
	dir = filepath.Join(b.dir, dir)
	if err := errors.Join(b.Cluster.Wipe(b.ctx), b.Write(dir, map[string]string{"versions.tf": bed.Versions, "main.tf": config})); err != nil {
		return err
	}
	return b.Run(b.ctx, dir, "tofu init")
}

// plan writes dir/plan.json, without the provider reading any source.
func (b *bench) plan(dir string) error {
	return b.Run(b.ctx, filepath.Join(b.dir, dir), "UDS_VALIDATE_PACKAGES_ON_PLAN=false tofu plan -out=plan; tofu show -json plan >plan.json")
}

// forget removes what tf has cached about sources.
func (b *bench) forget() error {
	return errors.Join(os.RemoveAll(filepath.Join(b.Dir, ".cache")), os.RemoveAll(filepath.Join(b.Dir, "Library")))
}

// packages configures n packages, each with a name, an archive and a namespace
// of its own. each is more configuration, with %[1]d for the package's number.
func (b *bench) packages(n int, each string) error {
	var config []byte
	for i := range n {
		config = fmt.Appendf(config, `resource "uds_package" "p%[1]d" {
  source    = "p%[1]d.tar.zst"
  namespace = "p%[1]d"
}
`+each, i)
	}
	err := b.configure(".", string(config))
	for i := 0; i < n && err == nil; i++ {
		name := fmt.Sprint("p", i)
		err = bed.Alias(bed.Package("chartonly", "2.0.0"), filepath.Join(b.Dir, b.dir, name+".tar.zst"), name)
	}
	return err
}

// guardMany checks a plan that imports and upgrades 200 packages.
func guardMany(b *bench) (contest, error) {
	if err := b.packages(200, "import {\n  to = uds_package.p%[1]d\n  id = \"p%[1]d:p%[1]d\"\n}\n"); err != nil {
		return contest{}, err
	}
	if err := b.addRecords(1000); err != nil {
		return contest{}, err
	}
	return contest{
		subject:  command{".", check},
		baseline: command{".", "kubectl -n zarf get secrets -l package-deploy-info -o json"},
		count:    b.secretRequests,
		check:    func(s sample) string { return fmt.Sprintf("%d requests for Secrets", s.requests) },
	}, b.plan(".")
}

// addRecords records the packages that b.packages configures as deployed.
func (b *bench) addRecords(n int) error {
	if err := b.Cluster.AddRecord(b.ctx, "alias-my-chartonly-1.0.0"); err != nil {
		return err
	}
	model, err := b.Cluster.Get(b.ctx, kube.RecordSecret("my-chartonly", "").Path())
	if err != nil {
		return err
	}
	record, err := model.Record()
	if err != nil {
		return err
	}
	for i := range n {
		name := fmt.Sprint("p", i)
		record.Name, record.Package.Metadata.Name, record.NamespaceOverride = name, name, name
		record.Components[0].Releases[0].Namespace = name
		secret, err := record.Secret()
		err = errors.Join(err, b.Cluster.Apply(b.ctx, secret))
		if err != nil {
			return err
		}
	}
	return b.Cluster.Delete(b.ctx, model.Path())
}

var secretReads = regexp.MustCompile(`(?m)^apiserver_request_total\{.*resource="secrets".*verb="(?:GET|LIST)".*\} (\d+)$`)

// secretRequests returns how often the API server says that Secrets were read.
func (b *bench) secretRequests() (int, error) {
	metrics, err := b.Cluster.Do(b.ctx, http.MethodGet, "/metrics", nil)
	total := 0
	for _, match := range secretReads.FindAllSubmatch(metrics, -1) {
		n, _ := strconv.Atoi(string(match[1]))
		total += n
	}
	return total, err
}

func ociSource(b *bench) (contest, error) {
	const config = `resource "uds_package" "web" {
  count     = 3
  source    = %q
  namespace = "team-${count.index}"
}
`
	for dir, source := range map[string]string{"oci": "oci://" + b.Registry.Host + "/pk/podinfo:1.0.0", "local": "web.tar.zst"} {
		if err := b.configure(dir, fmt.Sprintf(config, source)); err != nil {
			return contest{}, err
		}
		if err := b.plan(dir); err != nil {
			return contest{}, err
		}
	}
	return contest{
		subject:  command{"oci", check},
		baseline: command{"local", check},
		reset:    b.forget,
		count:    func() (int, error) { return len(b.Registry.Requests()), nil },
		check:    func(s sample) string { return fmt.Sprintf("%d requests", s.requests) },
	}, os.Symlink(bed.Package("podinfo", "1.0.0"), filepath.Join(b.Dir, b.dir, "local", "web.tar.zst"))
}
