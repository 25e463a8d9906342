// Package oracle holds the expressions that rules write to the engines themselves.
// An operation on an opaque expression must give the value that it gives on the same
// value written out, or else both must fail.
package oracle
