# Needs Go. test, lint, demo and bench also need the programs that
# test/bed/program.go lists: on PATH, or else micromamba to fetch them.

PREFIX  ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS  = -s -w -X github.com/tapguard/tapguard/internal/cli.version=$(VERSION)

.PHONY: build install dist demo test lint bench clean

build:
	go build -ldflags '$(LDFLAGS)' -o bin/tf ./cmd/tf

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/tf "$(DESTDIR)$(PREFIX)/bin/tf"

# TARGETS="linux/arm64 darwin/arm64" builds only those.
dist:
	go run ./tools/dist -version '$(VERSION)' -ldflags '$(LDFLAGS)' $(TARGETS)

demo:
	@go run ./test/demo

test:
	go test -timeout 30m ./...

lint:
	lint=$$(go run ./test/bed/which golangci-lint) && "$$lint" run
	go vet ./...

# ROWS="version plan" runs only those.
bench:
	@go run ./test/bench $(ROWS)

clean:
	rm -rf bin dist .tools
