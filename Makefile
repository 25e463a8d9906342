# Needs Go. test, lint, demo, sandbox and bench also need the programs that
# test/bed/program.go lists: on PATH, or else micromamba to fetch them.

PREFIX  ?= /usr/local
# Not every shell expands the tilde in PREFIX=~/.local.
BINDIR   = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))/bin
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS  = -s -w -X github.com/tapguard/tapguard/internal/cli.version=$(VERSION)

# Static, as in the archives. tf also starts sooner without the C library.
export CGO_ENABLED = 0

.PHONY: build install dist demo sandbox quick test fuzz lint bench clean

build:
	go build -ldflags '$(LDFLAGS)' -o bin/tf ./cmd/tf

install: build
	install -d "$(BINDIR)"
	install -m 755 bin/tf "$(BINDIR)/tf"

# TARGETS="linux/arm64 darwin/arm64" builds only those.
dist:
	go run ./tools/dist -version '$(VERSION)' -ldflags '$(LDFLAGS)' $(TARGETS)

demo:
	@go run ./test/demo

# The demo's cluster with a shell on it, for docs/tutorial.md.
sandbox:
	@go run ./test/demo -sandbox

# The fast tests that need no engine or server. Many of them only wait, so more
# run at once than there are cores. make lint does the vetting.
quick:
	TAPGUARD_TEST_QUICK=1 go test -vet=off -parallel 16 -skip '^Test(Live|Slow)' ./cmd/... ./guard/... ./internal/... ./patcher/... ./test/api

test:
	go test -timeout 60m ./...

# Runs each fuzzer in turn, for EACH. Go would by default spend a minute shrinking
# every new input that it keeps, and that leaves next to no time for fuzzing.
fuzz:
	git grep '^func Fuzz' | sed 's|/[^/]*:func | |; s|(.*||' | while read -r dir name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzztime $(or $(EACH),30s) -fuzzminimizetime 0 "./$$dir" || exit; \
	done

# A package with files for one system only is linted for the other one too.
lint:
	lint=$$(go run ./test/bed/which golangci-lint) && "$$lint" run && \
	for dir in $$(go list -tags outside -f '{{if .IgnoredGoFiles}}.{{slice .ImportPath (len .Module.Path)}}{{end}}' ./...); do \
		GOOS=linux "$$lint" run "$$dir" && GOOS=darwin "$$lint" run "$$dir" || exit; \
	done
	go vet -tags outside ./...

# ROWS="version plan" runs only those, and EACH=2m measures each for longer.
bench:
	@go run ./test/bench $(EACH:%=-each=%) $(ROWS)

clean:
	rm -rf bin dist .tools
