package stories

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
)

// restamp copies a saved plan, with another stamp. It uses none of tf's
// code, so that it holds tf to where released plans have theirs.
func (s *story) restamp(args []string) {
	s.usage(len(args) == 3, "restamp PLAN OUT STAMP")
	const entryName = "tapguard.json"
	text := s.ReadFile(args[0])
	plan, err := zip.NewReader(strings.NewReader(text), int64(len(text)))
	s.Check(err)

	var stamped bytes.Buffer
	out := zip.NewWriter(&stamped)
	for _, entry := range plan.File {
		if entry.Name != entryName {
			s.Check(out.Copy(entry))
		}
	}
	entry, err := out.Create(entryName)
	s.Check(err)
	_, err = io.WriteString(entry, args[2])
	s.Check(err)
	s.Check(out.Close())
	s.write(args[1], stamped.String())
}
