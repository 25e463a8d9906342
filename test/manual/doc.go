// Package manual checks the README and the docs: every snippet parses, every
// link leads somewhere, and the reference lists what tf has.
package manual
