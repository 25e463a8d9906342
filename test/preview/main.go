// Command preview holds the preview and the verdict to what the real UDS provider does.
//
// It makes seeded cases, each a package and a change to it (packages.go, parts.go,
// changes.go, edits.go). Zarf builds the packages, and the provider deploys them and applies
// the changes, all in one configuration and without tf (trial.go). That leaves a recording:
// the packages, the plan, and the cluster's objects before and after the apply.
//
// The objects from before are then put into a new cluster, and tf judges the plan there
// (tell.go). What it tells must be what happened (compare.go).
//
//	TAPGUARD_TEST_PROVIDER=/path/to/terraform-provider-uds go run ./test/preview -record 0-49 DIR
//	go run ./test/preview DIR
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

func main() {
	var cases []*testCase
	flag.Func("record", "record the cases of these `seeds`, such as 0-49,57, in a new directory", func(seeds string) (err error) {
		cases, err = casesOf(seeds)
		return err
	})
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("name the directory of one recording")
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	if len(cases) > 0 {
		err = record(ctx, flag.Arg(0), cases)
	} else {
		err = judge(ctx, flag.Arg(0))
	}
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// casesOf makes the cases of a list of seeds and ranges. A cluster has addresses for about 250 Services.
func casesOf(seeds string) ([]*testCase, error) {
	var cases []*testCase
	for span := range strings.SplitSeq(seeds, ",") {
		from, to, _ := strings.Cut(span, "-")
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(cmp.Or(to, from))
		if err := cmp.Or(firstErr, lastErr); err != nil {
			return nil, err
		}
		for seed := first; seed <= last; seed++ {
			cases = append(cases, newCase(seed))
		}
	}
	return cases, nil
}

// judge holds tf to a recording.
func judge(ctx context.Context, recording string) error {
	said, err := replay(ctx, recording)
	if err != nil {
		return err
	}
	found, err := compare(recording, said)
	if err != nil {
		return err
	}
	fmt.Println(strings.Join(slices.Concat(found.excused, found.mismatches, []string{found.String()}), "\n"))
	if len(found.mismatches) > 0 {
		return errors.New("what was told is not what happened")
	}
	return nil
}
