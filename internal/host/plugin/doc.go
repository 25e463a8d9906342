// Package plugin speaks to a provider as the engine does: it starts the
// executable, shakes hands, and makes gRPC calls in protocol 5 or 6.
//
// A [Process] is a running provider, and a [Log] takes what it prints. gRPC is
// HTTP/2 with a five-byte prefix on each message and a status in the trailers,
// so package http2 carries it. The grpc module would slow every start of tf, and
// net/http has no HTTP/2 for a user who sets GODEBUG=http2client=0. Of the
// protocol's messages only a few fields are decoded, by their numbers, which
// are the same in both versions: see [Schema] and [ApplyRequest].
package plugin
