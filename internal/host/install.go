package host

import (
	"bytes"
	"encoding/gob"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tapguard/tapguard/internal/shadow"
)

// install sets [Step.Installed], if the shadow must not show the providers as they are.
//
// A provider that the engine is expected to refuse is left out, or is replaced by a
// starter that refuses to run it. If tf has guessed right, the engine gives its own
// error. If tf has guessed wrong, the run fails and the provider has not run in the shadow.
func (s *Step) install() error {
	h := s.host
	lockIsRead := h.Selection.Locked != nil
	anyRefused := slices.ContainsFunc(slices.Collect(maps.Values(s.Unhosted)), isRefusal)
	if lockIsRead && !anyRefused && !s.job.Repeats {
		return nil
	}
	dir, err := os.MkdirTemp(h.Private, "providers")
	if err != nil {
		return err
	}
	s.Installed = &shadow.Providers{Dir: dir}
	for address, version := range h.Selection.Locked {
		if err := s.installOne(address, filepath.Join(address, *version)); err != nil {
			return err
		}
	}
	return nil
}

func isRefusal(err error) bool { return errors.Is(err, ErrEngineRefuses) }

// installOne puts one provider in place. release is its path below the directory of all providers.
func (s *Step) installOne(address, release string) error {
	if !filepath.IsLocal(release) {
		return nil // the engine refuses such a lock file
	}
	shown := filepath.Join(s.Installed.Dir, release)
	reason := s.Unhosted[address]
	if unfit, ok := errors.AsType[*unfitError](reason); ok {
		return s.installStarter(shown, unfit.installation, errand{Refusal: unfit.reason})
	}
	if isRefusal(reason) {
		return nil
	}
	i := slices.IndexFunc(s.providers, func(p provider) bool { return p.Address == address })
	if i >= 0 && s.job.Repeats {
		p := s.providers[i]
		run := errand{Path: p.Path, Dir: s.host.Dir.Path, Shadow: s.job.Shadow, Sockets: s.sockets}
		return s.installStarter(shown, installation{p.Path, p.checksum}, run)
	}
	return linkPackages(s.host.Dir.Data("providers", release), shown)
}

// installStarter puts a link to tf in a package's place. The lock file gets
// the link's checksum in place of the package's, which tf has checked itself.
func (s *Step) installStarter(release string, replaced installation, e errand) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir := filepath.Join(release, platform)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	starter := filepath.Join(dir, filepath.Base(replaced.executable))
	if err := os.Symlink(self, starter); err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(e); err != nil {
		return err
	}
	if err := os.WriteFile(errandPath(starter), encoded.Bytes(), 0o600); err != nil {
		return err
	}

	checksum, err := checksumOf(dir)
	if err != nil {
		return err
	}
	if s.Installed.Lock == nil {
		s.Installed.Lock = s.host.Selection.Lock
	}
	s.Installed.Lock = bytes.ReplaceAll(s.Installed.Lock, []byte(replaced.checksum), []byte(checksum))
	return nil
}

// linkPackages links each package of a release, since the engine follows no link to a whole release.
func linkPackages(release, shown string) error {
	if err := os.MkdirAll(shown, 0o700); err != nil {
		return err
	}
	packages, _ := os.ReadDir(release) // the engine reports a provider that it misses
	for _, entry := range packages {
		if err := os.Symlink(filepath.Join(release, entry.Name()), filepath.Join(shown, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
