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
	"time"

	"oras.land/oras-go/v2/registry/remote/retry"
)

var retryPolicy = &retry.GenericPolicy{
	Retryable: func(resp *http.Response, err error) (bool, error) {
		if dropped(err) {
			return true, nil
		}
		return retry.DefaultPredicate(resp, err) // 408, 429, 5xx and time-outs
	},
	Backoff:  retry.DefaultBackoff,
	MinWait:  100 * time.Millisecond,
	MaxWait:  2 * time.Second,
	MaxRetry: 3,
}

// retrying returns a transport that tries each request up to four times.
// A refused connection is an answer, and is not retried.
func retrying(base http.RoundTripper) http.RoundTripper {
	return &retry.Transport{Base: base, Policy: func() retry.Policy { return retryPolicy }}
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
