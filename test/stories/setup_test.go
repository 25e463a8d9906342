package stories

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tapguard/tapguard/test/bed"
	"github.com/tapguard/tapguard/test/bed/kube"
)

// mirror lets the story's engines install the provider.
func (s *story) mirror() { s.mirrorWith(bed.Mirror) }

func (s *story) mirrorWith(mirror func(dir string) (string, error)) {
	if s.Getenv("TF_CLI_CONFIG_FILE") == os.DevNull {
		config, err := mirror(s.home)
		s.Check(err)
		s.Setenv("TF_CLI_CONFIG_FILE", config)
		s.Setenv("UDS_DEFAULT_ARCHITECTURE", "amd64") // that of the test packages
	}
}

func (s *story) uds(args []string) {
	version, namesZarf := strings.CutPrefix(strings.Join(args, " "), "-zarf=")
	s.usage(len(args) == 0 || namesZarf, "uds [-zarf=VERSION]")
	if namesZarf {
		s.mirrorWith(func(dir string) (string, error) { return bed.MirrorWithZarf(dir, version) })
	}
	s.mirror()
	s.Check(os.MkdirAll(s.MkAbs("pk"), 0o750))
	archives, _ := filepath.Glob(bed.Package("*", "*"))
	short := strings.NewReplacer("zarf-package-", "", "-amd64", "")
	for _, archive := range archives {
		s.write(filepath.Join("pk", short.Replace(filepath.Base(archive))), s.ReadFile(archive))
	}
	if _, err := os.Stat(s.MkAbs("versions.tf")); err != nil {
		s.write("versions.tf", bed.Versions)
	}
	s.Check(s.Exec("tf", "init"))
}

func (s *story) cluster(args []string) {
	s.usage(len(args) <= 1, "cluster [CONTEXT]")
	name := cmp.Or(strings.Join(args, ""), "bed")
	c, err := clusters.Get(context.Background())
	s.Check(err)
	s.Defer(func() { clusters.Put(c) })
	s.clusters[name] = c
	s.Check(c.AddContext(s.Getenv("KUBECONFIG"), name, bed.Admin))
	s.Check(c.AddContext(s.Getenv("KUBECONFIG"), name+"-limited", bed.Limited))
	s.Setenv(strings.ToUpper(name)+"_UID", c.UID)
}

// on returns the cluster that a leading -on=CONTEXT names, or else "bed", and
// the other arguments.
func (s *story) on(args []string) (*bed.Cluster, []string) {
	name := "bed"
	if len(args) > 0 && strings.HasPrefix(args[0], "-on=") {
		name, args = strings.TrimPrefix(args[0], "-on="), args[1:]
	}
	if s.clusters[name] == nil {
		s.Fatalf("the story has no cluster %s", name)
	}
	return s.clusters[name], args
}

func (s *story) deploy(args []string) {
	const form = "deploy NAME-VERSION [as=ALIAS] [namespace=NS] [component=NAME]"
	s.usage(len(args) > 0, form)
	pkg, version, _ := strings.Cut(args[0], "-")
	name, arguments := pkg, ""
	for _, option := range args[1:] {
		switch key, value, _ := strings.Cut(option, "="); key {
		case "as":
			name = value
		case "namespace":
			arguments += fmt.Sprintf("namespace = %q\n", value)
		case "component":
			arguments += fmt.Sprintf("optional_components = [%q]\n", value)
		default:
			s.usage(false, form)
		}
	}
	s.mirror()
	dir, err := os.MkdirTemp(s.home, "outside")
	s.Check(err)
	s.Check(bed.Alias(bed.Package(pkg, version), filepath.Join(dir, "package.tar.zst"), name))
	s.write(filepath.Join(dir, "main.tf"), bed.Versions+"resource \"uds_package\" \"outside\" {\nsource = \"package.tar.zst\"\n"+arguments+"}\n")
	s.Check(s.Exec("sh", "-c", `cd "$0" && tofu init >log && tofu apply -auto-approve >log`, dir))
}

func (s *story) record(args []string) {
	const form = "record add NAME | edit SECRET OLD NEW | gzip SECRET | delete SECRET"
	c, args := s.on(args)
	s.usage(len(args) >= 2, form)
	ctx := context.Background()
	if args[0] == "add" {
		s.Check(c.AddRecord(ctx, args[1]))
		return
	}
	secret, err := c.Get(ctx, kube.RecordSecret(args[1], "").Path())
	s.Check(err)
	data, err := base64.StdEncoding.DecodeString(secret.Data["data"])
	s.Check(err)
	switch {
	case args[0] == "delete":
		s.Check(c.Delete(ctx, secret.Path()))
		return
	case args[0] == "edit" && len(args) == 4:
		data = []byte(s.replaced(string(data), args[2], args[3]))
	case args[0] == "gzip":
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write(data)
		s.Check(cmp.Or(err, w.Close()))
		data = packed.Bytes()
		secret.Metadata.Annotations = map[string]string{"zarf.dev/compression-format": "gzip"}
	default:
		s.usage(false, form)
	}
	secret.Data["data"] = base64.StdEncoding.EncodeToString(data)
	s.Check(c.Apply(ctx, secret))
}

func (s *story) registry(args []string) {
	const form = "registry start [PASSWORD] | login PASSWORD | publish FROM TO | requests | stop"
	s.usage(len(args) > 0 && (args[0] == "start") == (s.oci == nil), form)
	switch rest := args[1:]; {
	case args[0] == "start":
		var err error
		s.oci, err = bed.StartRegistry(context.Background(), strings.Join(rest, ""))
		s.Check(err)
		s.Defer(s.oci.Close)
		s.Setenv("REGISTRY", s.oci.Host)
		s.Setenv("TF_VAR_registry", s.oci.Host)
	case args[0] == "login" && len(rest) == 1:
		s.Check(os.MkdirAll(filepath.Join(s.home, ".docker"), 0o700))
		auth := base64.StdEncoding.EncodeToString([]byte(bed.RegistryUser + ":" + rest[0]))
		s.write(filepath.Join(s.home, ".docker", "config.json"), fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, s.oci.Host, auth))
	case args[0] == "publish" && len(rest) == 2:
		s.Check(s.oci.Publish(context.Background(), rest[0], rest[1]))
	case args[0] == "requests":
		fmt.Fprint(s.Stdout(), strings.Join(s.oci.Requests(), "\n"))
	case args[0] == "stop":
		s.oci.Close()
	default:
		s.usage(false, form)
	}
}
