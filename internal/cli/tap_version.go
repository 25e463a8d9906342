package cli

import (
	"context"
	"flag"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/tapguard/tapguard/internal/engine"
)

// version is set by the linker in a release.
var version string

func tapVersion(*app, *flag.FlagSet) func([]string) error {
	return func([]string) error {
		own := version
		if info, ok := debug.ReadBuildInfo(); ok && own == "" {
			own = info.Main.Version // what "go install" records
		}
		fmt.Printf("tapguard %s on %s_%s\n", own, runtime.GOOS, runtime.GOARCH)

		// Having no engine yet is an answer, not a failure.
		e, err := engine.Find()
		if err != nil {
			fmt.Println(err)
			return nil
		}
		release, err := e.Release(context.Background())
		if err != nil {
			return err
		}
		fmt.Printf("%s at %s\n", release, e.Path)
		return release.Supported()
	}
}
