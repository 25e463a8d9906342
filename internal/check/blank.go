package check

import "github.com/tapguard/tapguard/guard"

// BlankStamp says that tf made a plan, and no more. It is for a plan that
// failed, or that has nothing to guard.
func BlankStamp() ([]byte, error) { return encodeStamp(guard.Stamp{}) }
