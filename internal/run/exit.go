package run

import "fmt"

// An Exit is an error that has been reported already, by tf or by the engine. It is the exit code.
type Exit int //nolint:errname // it is an exit code first

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// The exit codes that tf chooses itself.
//
//nolint:errname // they are exit codes first
const (
	Failed  Exit = 1
	Changes Exit = 2 // the engine's, under -detailed-exitcode; never used for a failure
	Refused Exit = 3
)

// status turns what a finished command returns into an error.
func status(code int, err error) error {
	if err != nil || code == 0 {
		return err
	}
	return Exit(code)
}
