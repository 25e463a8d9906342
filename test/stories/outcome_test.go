package stories

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/tapguard/tapguard/test/bed/kube"
)

// exactly ends the story unless got and want hold the same things.
func (s *story) exactly(what string, got, want []string) {
	got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	if !slices.Equal(got, want) {
		s.Fatalf("%s: %q, want %q", what, got, want)
	}
}

var blockingCheck = regexp.MustCompile(`(?m)^tf: error: .*\[([a-z-]+)\]`)

func (s *story) refused(args []string) {
	s.usage(len(args) >= 2, "refused CHECK[,CHECK] PROGRAM ARGS...")
	before := s.snapshot()
	s.status(append([]string{"3"}, args[1:]...))
	var checks []string
	for _, match := range blockingCheck.FindAllStringSubmatch(s.ReadFile("stderr"), -1) {
		if !slices.Contains(checks, match[1]) {
			checks = append(checks, match[1])
		}
	}
	s.exactly("refused by", checks, strings.Split(args[0], ","))
	if diff := cmp.Diff(before, s.snapshot()); diff != "" {
		s.Fatalf("the refused command changed something (-before +after):\n%s", diff)
	}
}

// snapshot returns the revision of every Secret and ConfigMap that a package
// could touch, and the text of every state file.
func (s *story) snapshot() map[string]string {
	all := map[string]string{}
	for name, c := range s.clusters {
		for _, kind := range []string{"secrets", "configmaps"} {
			objects, err := c.List(context.Background(), "/api/v1/"+kind+"?fieldSelector=metadata.namespace!%3Dkube-system")
			s.Check(err)
			for _, o := range objects {
				all[strings.Join([]string{name, kind, o.Metadata.Namespace, o.Metadata.Name}, "/")] = o.Metadata.ResourceVersion
			}
		}
	}
	s.Check(filepath.WalkDir(s.Getenv("WORK"), func(path string, _ fs.DirEntry, err error) error {
		// The engines leave an empty state file where they took a lock.
		if strings.HasSuffix(path, ".tfstate") && s.ReadFile(path) != "" {
			all[path] = s.ReadFile(path)
		}
		return err
	}))
	return all
}

func (s *story) records(args []string) {
	c, want := s.on(args)
	secrets, err := c.List(context.Background(), kube.Records)
	s.Check(err)
	var got []string
	for _, secret := range secrets {
		if r, err := secret.Record(); err != nil {
			got = append(got, secret.Metadata.Name)
		} else {
			got = append(got, strings.TrimPrefix(r.NamespaceOverride+":"+r.Name, ":")+"@"+r.Package.Metadata.Version)
		}
	}
	s.exactly("records", got, want)
}

func (s *story) workloads(args []string) {
	c, want := s.on(args)
	objects, err := c.List(context.Background(), "/api/v1/configmaps?labelSelector=zarf.dev/package")
	s.Check(err)
	var got []string
	for _, o := range objects {
		got = append(got, o.Metadata.Namespace+"/"+o.Metadata.Name+"@"+o.Data["version"])
	}
	s.exactly("workloads", got, want)
}

func (s *story) state(want []string) {
	var state struct {
		Resources []struct {
			Module, Type, Name string
			Instances          []struct {
				Key        json.RawMessage `json:"index_key"`
				Deposed    string
				Attributes struct{ ID, Version string }
			}
		}
	}
	file := "terraform.tfstate"
	if workspace := s.Getenv("TF_WORKSPACE"); workspace != "" {
		file = filepath.Join("terraform.tfstate.d", workspace, file)
	}
	if text, _ := os.ReadFile(s.MkAbs(file)); len(text) > 0 {
		s.Check(json.Unmarshal(text, &state))
	}
	var got []string
	for _, r := range state.Resources {
		for _, instance := range r.Instances {
			address := strings.TrimPrefix(r.Module+"."+r.Type+"."+r.Name, ".")
			if instance.Key != nil {
				address += "[" + string(instance.Key) + "]"
			}
			if instance.Deposed != "" {
				address += "(deposed)"
			}
			if r.Type == "uds_package" {
				got = append(got, address+"="+instance.Attributes.ID+"@"+instance.Attributes.Version)
			}
		}
	}
	s.exactly("state", got, want)
}
