package zarf

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"syscall"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

// A refusal is an error whose text is fit to be shown, and that trying again will not mend.
type refusal string

func (r refusal) Error() string { return string(r) }

// A loginError says that a login plugin or credential helper failed. Its text is fit to be shown.
type loginError string

func (e loginError) Error() string { return string(e) }

// An absence is a refusal that says that a source is not there, which an apply may yet change.
type absence struct{ refusal }

func (a absence) Unwrap() error { return a.refusal }

// IsAbsent reports whether the error of an [Outcome] is that there is no such file or tag.
func IsAbsent(err error) bool {
	_, absent := errors.AsType[absence](err)
	return absent
}

// isWorded reports whether an error is one of this package's own, whose text is fit to be shown.
func isWorded(err error) bool {
	switch err.(type) { //nolint:errorlint // a wrapper would add words of its own
	case refusal, loginError, statusError:
		return true
	}
	return false
}

// mayPass reports whether a fault could be gone at the next try. Only a definite answer rules that out.
func mayPass(err error) bool {
	status := 0
	if code, ok := errors.AsType[statusError](err); ok {
		status = int(code)
	} else if answer, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		status = answer.StatusCode
	}
	if status != 0 {
		return status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
	}
	_, refused := errors.AsType[refusal](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	return !refused && !badCertificate && !noSuchHost(err) && !errors.Is(err, context.Canceled) &&
		!errors.Is(err, http.ErrSchemeMismatch) && !errors.Is(err, auth.ErrBasicCredentialNotFound)
}

func noSuchHost(err error) bool {
	lookup, ok := errors.AsType[*net.DNSError](err)
	return ok && lookup.IsNotFound
}

// nothingListens reports whether there is no server at an address, as after a cluster was deleted.
func nothingListens(err error) bool {
	return errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.EHOSTUNREACH) || noSuchHost(err)
}

// describeStatus words an HTTP status that is not a success.
func describeStatus(code int) string {
	return fmt.Sprintf("answered %d %s", code, http.StatusText(code))
}

// isTimeout reports whether the other side took too long.
func isTimeout(err error) bool {
	netErr, ok := errors.AsType[net.Error](err)
	return errors.Is(err, context.DeadlineExceeded) || ok && netErr.Timeout()
}

func dropped(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}

// describeFault words a transport's error to follow a subject such as "the registry".
// It is empty if the error is of no kind that it knows.
func describeFault(err error) string {
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	_, noHost := errors.AsType[*net.DNSError](err)
	_, network := errors.AsType[*net.OpError](err)
	switch {
	case noHost:
		return "has a host name that does not resolve"
	case isTimeout(err):
		return "did not answer in time"
	case badCertificate:
		return "has a TLS certificate that is not trusted"
	case notTLS || errors.Is(err, http.ErrSchemeMismatch):
		return "does not speak HTTPS"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "refused the connection"
	case dropped(err):
		return "dropped the connection"
	case network:
		return "cannot be reached"
	}
	return ""
}
