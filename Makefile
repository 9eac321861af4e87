# Each target runs through scripts/with-tools, which installs what the machine lacks.
RUN := scripts/with-tools
TESTFLAGS ?=
BENCHFLAGS ?=
FUZZTIME ?= 20s

# The demo has a folder of its own, so that it never lands in a real installation.
DEMO_DIR ?= $(if $(filter 0,$(shell id -u)),/var/lib,$(HOME)/.local/share)/tronco-demo

.PHONY: build demo test lint generate check-generated fuzz bench

build:
	@$(RUN) env CGO_ENABLED=0 go build -o bin/tronco ./cmd/tronco

demo: build
	@TRONCO_DATABASE_URL= TRONCO_DATA_DIR="$(DEMO_DIR)" $(RUN) bin/tronco demo
	@echo 'For those commands: export TRONCO_DATA_DIR="$(DEMO_DIR)" PATH="$(CURDIR)/bin:$$PATH"'

test:
	@scripts/install-kamailio
	$(RUN) go test $(TESTFLAGS) ./...

lint: bin/golangci-lint
	$(RUN) go vet ./...
	$(RUN) bin/golangci-lint run

generate: bin/sqlc
	bin/sqlc generate
	$(RUN) go run ./cmd/tronco schema > docs/setup.schema.json

check-generated: bin/sqlc
	bin/sqlc diff
	$(RUN) go run ./cmd/tronco schema | diff -u docs/setup.schema.json -
	$(RUN) go mod tidy -diff

fuzz:
	@grep -rEo --include='*_test.go' '^func Fuzz\w+' internal | sed -E 's|/[^/]*:func | |' | while read -r package target; do \
		$(RUN) go test ./$$package -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) || exit 1; \
	done

bench: build
	$(RUN) go run ./bench $(BENCHFLAGS)

bin/sqlc: tools/go.sum
	$(RUN) env CGO_ENABLED=0 go -C tools build -o ../$@ github.com/sqlc-dev/sqlc/cmd/sqlc

bin/golangci-lint: tools/go.sum
	$(RUN) env CGO_ENABLED=0 go -C tools build -o ../$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint
