package stories

import (
	"bytes"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tapguard/tapguard/test/bed"
)

// pack is the command "package".
func (s *story) pack(args []string) {
	s.usage(len(args) == 2 && strings.HasSuffix(args[1], ".tar.zst"), "package DIR NAME.tar.zst")
	archive, err := bed.Built(s.MkAbs(args[0]), filepath.Join(s.Name(), strings.TrimSuffix(args[1], ".tar.zst")))
	s.Check(err)
	s.write(args[1], s.ReadFile(archive))
}

// noise repeats one random block. The block is longer than gzip looks back, so Helm
// cannot compress the file. Zarf's zstd can, which keeps the package's archive small.
func (s *story) noise(args []string) {
	s.usage(len(args) == 2, "noise FILE BYTES")
	size, err := strconv.Atoi(args[1])
	s.Check(err)
	block := make([]byte, 40_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(block) // it never fails
	s.write(args[0], string(bytes.Repeat(block, size/len(block)+1)[:size]))
}
