# Each target runs through scripts/with-tools, which installs what the machine lacks.
RUN := scripts/with-tools
TESTFLAGS ?=
BENCHFLAGS ?=
FUZZTIME ?= 20s

# The demo has a folder of its own, so that it never lands in a real installation.
DEMO_DIR ?= $(if $(filter 0,$(shell id -u)),/var/lib,$(HOME)/.local/share)/tronco-demo
DEMO_PORT ?= 8080
DEMO := TRONCO_DATABASE_URL= TRONCO_FILES= TRONCO_SMTP_URL= TRONCO_ASAAS_KEY= TRONCO_FOCUS_TOKEN= TRONCO_TWILIO_TOKEN= TRONCO_SIPPULSE_PASSWORD= TRONCO_DATA_DIR="$(DEMO_DIR)" TRONCO_DOMAIN=localhost:$(DEMO_PORT) $(RUN)

.PHONY: build demo test lint generate check-generated fuzz bench

build:
	@$(RUN) env CGO_ENABLED=0 go build -o bin/tronco ./cmd/tronco

demo: build
	@$(DEMO) bin/tronco demo
	@echo; echo 'For commands: export TRONCO_DATA_DIR="$(DEMO_DIR)" PATH="$(CURDIR)/bin:$$PATH"'
	@echo 'Serving on 127.0.0.1:$(DEMO_PORT) until Ctrl-C. The log is $(DEMO_DIR)/serve.log'
	@$(DEMO) bin/tronco serve --listen 127.0.0.1:$(DEMO_PORT) 2>"$(DEMO_DIR)/serve.log" || { tail -n 1 "$(DEMO_DIR)/serve.log"; echo 'If the port is taken: make demo DEMO_PORT=8081'; exit 1; }

test:
	@scripts/install-kamailio
	@scripts/install-chromium
	@scripts/install-pdf-readers
	@scripts/install-mariadb
	$(RUN) go test $(TESTFLAGS) ./...

lint: bin/golangci-lint
	$(RUN) go vet ./...
	$(RUN) bin/golangci-lint run

generate: bin/sqlc bin/templ
	bin/sqlc generate
	bin/templ fmt -log-level warn internal/ui/kit
	bin/templ generate -log-level warn -path internal/ui/kit
	$(RUN) go run ./cmd/tronco schema > docs/setup.schema.json

check-generated: bin/sqlc bin/templ
	bin/sqlc diff
	bin/templ fmt -log-level warn -fail internal/ui/kit
	bin/templ generate -log-level warn -check -path internal/ui/kit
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

bin/templ: tools/go.sum
	$(RUN) env CGO_ENABLED=0 go -C tools build -o ../$@ github.com/a-h/templ/cmd/templ

bin/golangci-lint: tools/go.sum
	$(RUN) env CGO_ENABLED=0 go -C tools build -o ../$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint
