// Package zarfparity holds what the guards know of Zarf equal to Zarf's own
// code. That code is too heavy to link into tf, so only these tests import it.
package zarfparity
