package host

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strconv"

	"github.com/tapguard/tapguard/internal/cache"
	"github.com/tapguard/tapguard/internal/change"
	"github.com/tapguard/tapguard/internal/host/plugin"
)

// A profile is what has to be known of a provider before the engine starts, and
// can be learnt only by starting it once.
type profile struct {
	Protocol plugin.Protocol
	// Confined is as in [plugin.Launch].
	Confined bool
	// Answers are given in the provider's place, which spares most steps a start
	// of it. Only the UDS provider has them: its schema is known to depend on
	// nothing but its executable.
	Answers map[plugin.Method]answer
}

type answer struct {
	Message []byte
	// Unimplemented is set if the provider is older than the method.
	Unimplemented bool
}

func (h *Host) profileOf(ctx context.Context, address string, installed installation) (profile, error) {
	withAnswers := change.IsProvider(address)
	key := cache.NewKey("provider profile 1", installed.checksum, strconv.FormatBool(withAnswers))
	if known, ok := h.profiles.Load(key); ok {
		return known.(profile), nil
	}
	var p profile
	if entry, ok := cache.Get(key); ok && json.Unmarshal(entry, &p) == nil {
		h.profiles.Store(key, p)
		return p, nil
	}

	p, err := h.learn(ctx, installed.executable, withAnswers)
	if err != nil {
		return profile{}, err
	}
	h.profiles.Store(key, p)
	// The checksum of a script says nothing of the program that it starts.
	if entry, err := json.Marshal(p); err == nil && !isScript(installed.executable) {
		cache.Put(key, entry)
	}
	return p, nil
}

func (h *Host) learn(ctx context.Context, executable string, withAnswers bool) (profile, error) {
	sockets, err := h.socketDir()
	if err != nil {
		return profile{}, err
	}
	defer os.RemoveAll(sockets) //nolint:errcheck // it holds no secret

	process, err := plugin.Start(ctx, plugin.Launch{
		Path: executable, Dir: h.Dir.Path, Env: h.Env, SocketDir: sockets, Log: plugin.NewLog(nil, io.Discard),
	})
	if err != nil {
		return profile{}, err
	}
	defer process.Stop()

	p := profile{Protocol: process.Protocol, Confined: process.Confined}
	if withAnswers {
		p.Answers, err = askSchemas(ctx, process)
	}
	return p, err
}

// askSchemas returns the answers that describe a provider, or none if it must
// give them itself.
func askSchemas(ctx context.Context, process *plugin.Process) (map[plugin.Method]answer, error) {
	methods := process.Protocol.Methods()
	message, err := process.Call(ctx, methods.Schema, nil)
	if err != nil {
		return nil, err
	}
	schema, err := plugin.ParseSchema(message)
	if err != nil || !schema.Keepable() {
		return nil, err
	}

	identities, err := process.Call(ctx, methods.IdentitySchemas, nil)
	status, isStatus := errors.AsType[*plugin.StatusError](err)
	unimplemented := isStatus && status.Code == plugin.Unimplemented
	if err != nil && !unimplemented {
		return nil, err
	}
	return map[plugin.Method]answer{
		methods.Schema:          {Message: message},
		methods.IdentitySchemas: {Message: identities, Unimplemented: unimplemented},
	}, nil
}

func isScript(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close() //nolint:errcheck // only read
	var magic [2]byte
	_, err = io.ReadFull(file, magic[:])
	return err != nil || string(magic[:]) == "#!"
}
