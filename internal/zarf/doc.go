// Package zarf reads what Zarf has left in a cluster, and what a package's source
// holds. It finds both as the UDS provider does, and changes neither.
//
// A [Client] reads the cluster's UID and its package records, with GET requests
// alone. A [SourceReader] reads oci:// references and local archives.
//
// The text of every error is fit to be shown. A transport's own error can quote
// URLs, tokens and answers, so it is put into other words. A source can be a
// sensitive value, so no error names its path, host or repository.
package zarf
