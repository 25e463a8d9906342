// Package host runs providers in the engine's place. The engine then reads the
// shadow alone, while providers work in the user's real directory; each change to
// a package is judged at the moment that it is made; and the UDS provider, which
// is large, is hashed and started far less often.
//
// In tf, a [Host] decides which providers can be hosted. The engine checks
// neither the checksum nor the version of a provider that it is handed, so the
// Host does, and in any doubt leaves the provider to the engine. For each engine
// command it starts a [Step]: a process that listens on one socket for each
// provider, which the engine finds through TF_REATTACH_PROVIDERS. Being a
// process of its own, it serves an apply to the end even if tf is killed.
// A step that writes no state and has no shadow is served by tf itself.
//
// That process is [Main]. Its gate admits only the step's own engine. A proxy
// for each provider forwards the engine's calls to a pool of provider processes,
// one for each configuration, and puts each change to a package before the
// judge. Package plugin has the protocol.
//
// The engine never says that it has finished with a provider that it was handed,
// so "test", which starts providers without end, gets no such process. Its shadow
// shows a starter in place of each provider: tf itself, which the engine starts and
// ends as it would the provider, and which runs the real one in the real directory.
package host
