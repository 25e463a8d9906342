package run

import (
	"fmt"
	"runtime"
)

// TapVersion prints tapguard's own version, and the engine that it finds.
func TapVersion(call Call, own string) error {
	fmt.Fprintf(call.Stdout, "tapguard %s on %s_%s\n", own, runtime.GOOS, runtime.GOARCH)
	c, err := locate(call)
	if err != nil {
		return err
	}
	// Having no engine yet is an answer, not a failure.
	e, err := c.findEngine()
	if err != nil {
		fmt.Fprintln(c.Stdout, err)
		return nil
	}
	release, err := c.findRelease()
	if err != nil {
		return err
	}
	fmt.Fprintf(c.Stdout, "%s at %s\n", release, e.Path)
	return release.Supported()
}
