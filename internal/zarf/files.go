package zarf

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tapguard/tapguard/internal/fact"
)

// The limits on a package's small files.
const (
	maxValuesFile = 2 << 20
	maxManifest   = 8 << 20
	maxChart      = 16 << 20
	maxKept       = 64 << 20 // all of them together
	maxSearched   = 32 << 20 // of a chart, unpacked, that is searched for variables
	maxOtherFile  = 1 << 20  // a larger one among a component's files is taken for a binary
)

// The files at the top of a package that bear on its values.
var topFiles = []string{"values.yaml", "values.schema.json"}

// signatureFiles are the two forms of a package's signature.
var signatureFiles = []string{"zarf.yaml.sig", "zarf.bundle.sig"}

// A collector gathers one package's small files. It is safe for concurrent use.
type collector struct {
	mu    sync.Mutex
	files *fact.Files
	kept  int
}

func newCollector() *collector {
	return &collector{files: &fact.Files{ByName: map[string]fact.File{}, Components: map[string]string{}}}
}

var errKept = refusal(fmt.Sprintf("the package's charts, values files and manifests are past the limit of %d MiB in all", maxKept>>20))

// componentOf returns the component whose archive a package has under a name, if any.
func componentOf(name string) (string, bool) {
	base, inDirectory := strings.CutPrefix(name, "components/")
	component, isTar := strings.CutSuffix(base, ".tar")
	return component, inDirectory && isTar
}

func tooLarge(limit int64) fact.File {
	return fact.File{Problem: fmt.Sprintf("is larger than the limit of %d MiB", limit>>20)}
}

// readFile keeps the text of a file, or else why it is too large.
func readFile(r io.Reader, size, limit int64) (fact.File, error) {
	if size > limit {
		return tooLarge(limit), nil
	}
	text := make([]byte, size)
	_, err := io.ReadFull(r, text)
	return fact.File{Text: text}, err
}

// scanComponent returns the small files of a component's archive. It seeks past the rest if it can.
func scanComponent(r io.Reader) (map[string]fact.File, error) {
	files := map[string]fact.File{}
	size := 0
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		name := strings.TrimPrefix(path.Clean("/"+header.Name), "/")
		file, err := scanEntry(name, header, archive)
		if err != nil {
			return nil, err
		}
		if file.Text == nil && file.Variables == nil && file.Problem == "" {
			continue
		}
		files[name] = file
		size += weight(name, file)
		if size > maxKept {
			return nil, errKept
		}
	}
}

func weight(name string, file fact.File) int {
	const overhead = 128
	return overhead + len(name) + len(file.Text) + overhead*len(file.Variables)
}

// scanEntry goes by the directory, as in "COMPONENT/values/...". The zero File is one of no interest.
func scanEntry(name string, header *tar.Header, content io.Reader) (fact.File, error) {
	parts := strings.SplitN(name, "/", 3)
	if len(parts) < 3 || header.Typeflag != tar.TypeReg {
		return fact.File{}, nil
	}
	switch directory := parts[1]; {
	case directory == "values":
		return readFile(content, header.Size, maxValuesFile)
	case directory == "manifests":
		return readFile(content, header.Size, maxManifest)
	case directory == "files" && header.Size <= maxOtherFile:
		return scanOtherFile(content, header.Size)
	case directory == "charts":
		return scanChart(content, header.Size)
	}
	return fact.File{}, nil
}

// scanOtherFile keeps the text of one of a component's files only if it may be a template that reads values.
func scanOtherFile(content io.Reader, size int64) (fact.File, error) {
	file, err := readFile(content, size, maxOtherFile)
	file.Variables = variablesIn(bytes.NewReader(file.Text))
	if !bytes.Contains(file.Text, []byte(".Values")) {
		file.Text = nil
	}
	return file, err
}

func scanChart(content io.Reader, size int64) (fact.File, error) {
	file, err := readFile(content, size, maxChart)
	// The renderer reports a chart that is not gzip.
	if chart, notGzip := gzip.NewReader(bytes.NewReader(file.Text)); notGzip == nil {
		file.Variables = variablesIn(io.LimitReader(chart, maxSearched))
	}
	return file, err
}

var variableMention = regexp.MustCompile(`(?:###ZARF_VAR_|\.Variables\.)([A-Z0-9_]+)`)

// variablesIn returns the variables that a text mentions, as far as it can be read.
func variablesIn(r io.Reader) []string {
	found := map[string]bool{}
	lines := bufio.NewReaderSize(r, 64<<10)
	for {
		line, err := lines.ReadSlice('\n')
		if bytes.Contains(line, []byte("ZARF_VAR_")) || bytes.Contains(line, []byte(".Variables.")) {
			for _, match := range variableMention.FindAllSubmatch(line, -1) {
				found[string(match[1])] = true
			}
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return slices.Sorted(maps.Keys(found))
		}
	}
}

// addComponent keeps what was found in a component, or else the problem, which is worded already.
func (c *collector) addComponent(component string, files map[string]fact.File, problem error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	size := 0
	for name, file := range files {
		size += weight(name, file)
	}
	if problem == nil && c.kept+size > maxKept {
		problem = errKept
	}
	if problem != nil {
		c.files.Components[component] = problem.Error()
		return
	}
	c.kept += size
	c.files.Components[component] = ""
	for name, file := range files {
		// Zarf unpacks each archive apart, and takes only the component's own directory from it.
		if strings.HasPrefix(name, component+"/") {
			c.files.ByName[name] = file
		}
	}
}

// attach gives the files to the contents that were parsed from the same package.
func (c *collector) attach(contents Contents) Contents {
	c.files.Problem = contents.Files.Problem
	c.files.V1beta1 = contents.Files.V1beta1
	c.files.NewerFormat = contents.Files.NewerFormat
	contents.Files = c.files
	return contents
}
