package stories

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tapguard/tapguard/test/bed"
	"github.com/tapguard/tapguard/test/bed/kube"
)

func (s *story) estate(args []string) {
	c, args := s.on(args)
	s.usage(len(args) <= 1, "estate [SUBDIRECTORY]")
	s.mirror()
	s.Check(os.CopyFS(s.MkAbs("estate"), os.DirFS(bed.Data("estate"))))
	s.Check(os.CopyFS(s.MkAbs("packages"), os.DirFS(bed.Data("packages"))))
	dir := s.MkAbs(filepath.Join("estate", strings.Join(args, "")))

	uds := os.Getenv("TAPGUARD_TEST_UDS")
	if uds == "" {
		s.Check(c.Restore(context.Background(), filepath.Join(dir, "deployed.json")))
		return
	}
	const script = `cd "$1" && "$0" create --confirm --no-progress && "$0" deploy uds-bundle-*.tar.zst --confirm --no-progress && rm uds-bundle-*.tar.zst`
	s.Check(s.Exec("sh", "-c", script, uds, dir))
}

var rawRelease = regexp.MustCompile(`^zarf-[0-9a-f]{40}$`)

func (s *story) fingerprint(args []string) {
	c, args := s.on(args)
	s.usage(len(args) == 1, "fingerprint FILE")
	ctx := context.Background()

	var lines []string
	for _, kind := range []string{"/api/v1/configmaps", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", "/apis/uds.dev/v1alpha1/packages"} {
		objects, err := c.List(ctx, kind+"?labelSelector=zarf.dev/package")
		if !errors.Is(err, kube.ErrNotFound) {
			s.Check(err)
		}
		for _, o := range objects {
			lines = append(lines, fmt.Sprintf("%s %s/%s %s %q\n", filepath.Base(kind), o.Metadata.Namespace, o.Metadata.Name, o.Metadata.UID, o.Data))
		}
	}

	releases, err := c.Releases(ctx)
	s.Check(err)
	for _, release := range releases {
		if rawRelease.MatchString(release.Name) {
			continue // it has no values, and a handover renames it
		}
		values := map[string]any{}
		s.Check(json.Unmarshal([]byte(cmp.Or(string(release.Values), "{}")), &values))
		text, err := json.MarshalIndent(values, "", " ")
		s.Check(err)
		lines = append(lines, fmt.Sprintf("release %s/%s %s\n", release.Namespace, release.Name, text))
	}
	slices.Sort(lines)
	s.write(args[0], strings.Join(lines, ""))
}
