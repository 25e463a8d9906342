package stories

import (
	"context"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tapguard/tapguard/test/bed"
)

var stoppingCheck = regexp.MustCompile(`tf refused this change: .*\[([a-z-]+)\]`)

// stopped is refused for a change that is refused in flight, when other resources may have changed already.
func (s *story) stopped(args []string) {
	s.usage(len(args) >= 2, "stopped CHECK[,CHECK] PROGRAM ARGS...")
	before := s.packagesOnly(s.snapshot())
	s.status(append([]string{"1"}, args[1:]...))
	var checks []string
	for _, match := range stoppingCheck.FindAllStringSubmatch(s.ReadFile("stderr"), -1) {
		checks = append(checks, match[1])
	}
	slices.Sort(checks)
	s.exactly("stopped by", slices.Compact(checks), strings.Split(args[0], ","))
	if diff := cmp.Diff(before, s.packagesOnly(s.snapshot())); diff != "" {
		s.Fatalf("the refused change left a mark (-before +after):\n%s", diff)
	}
}

// packagesOnly cuts each state in a snapshot down to its packages.
func (s *story) packagesOnly(snapshot map[string]string) map[string]string {
	for path, text := range snapshot {
		if !strings.HasSuffix(path, ".tfstate") {
			continue
		}
		var state struct {
			Resources []struct {
				Type, Name string
				Instances  []struct {
					Status     string
					Attributes json.RawMessage
				}
			}
		}
		s.Check(json.Unmarshal([]byte(text), &state))
		delete(snapshot, path)
		for _, r := range state.Resources {
			for _, instance := range r.Instances {
				if r.Type == "uds_package" {
					snapshot[path+" "+r.Name] += instance.Status + strings.Join(strings.Fields(string(instance.Attributes)), "")
				}
			}
		}
	}
	return snapshot
}

func (s *story) alias(args []string) {
	s.usage(len(args) == 3, "alias NAME-VERSION ALIAS FILE")
	name, version, _ := strings.Cut(args[0], "-")
	s.Check(bed.Alias(bed.Package(name, version), s.MkAbs(args[2]), args[1]))
}

// retag is "registry publish" at a moment that a provisioner chooses.
func (s *story) retag(args []string) {
	s.usage(len(args) == 3 && s.oci != nil, "retag FROM TO FILE")
	signal := s.MkAbs(args[2])
	ctx, cancel := context.WithCancel(context.Background())
	s.Defer(cancel)
	go func() {
		for ctx.Err() == nil {
			if _, err := os.Stat(signal); err == nil {
				// If this fails, the tag stays, and the story fails on that.
				_ = s.oci.Publish(ctx, args[0], args[1])
				_ = os.Remove(signal)
				return
			}
			time.Sleep(20 * time.Millisecond)
		}
	}()
}
