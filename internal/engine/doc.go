// Package engine holds what tf knows about tofu and terraform themselves.
//
// [Find] locates the [Engine], and its [Release] says what it can do. [ReadInvocation]
// and [ParseFlags] read a command line as it would, and [Flags.For] routes the flags
// to the steps into which tf splits a command. [ReadStamp] and [Stamped] work on its
// plan files, and a [Dialog] prints what it would have printed between those steps.
package engine
