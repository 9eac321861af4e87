version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - exhaustive
    - gocritic
    - gocyclo
    - intrange
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - predeclared
    - revive
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments: [{allowed-packages: [tronco/internal/app/apptest]}]
    staticcheck:
      dot-import-whitelist: [tronco/internal/app/apptest]
    misspell:
      ignore-rules: [clientes] # in the names of the ERP's tables
    gocyclo:
      min-complexity: 22
    depguard:
      # Imports point down the list in docs/architecture.md, never up. A test may reach
      # up for the operations that set its scene, so the rules leave tests out.
      rules:
        ui:
          files: ["**/internal/ui/**", "!$test"]
          deny:
            - {pkg: tronco/internal/app}
            - {pkg: github.com/jackc/pgx, desc: no SQL here}
        connector:
          files: ["**/internal/connector/**", "!$test"]
          deny:
            - {pkg: tronco/internal/app}
            - {pkg: tronco/internal/ui}
        workflow:
          files: ["**/internal/workflow/**", "!$test"]
          deny:
            - {pkg: tronco/internal/app}
            - {pkg: tronco/internal/ui}
            - {pkg: tronco/internal/connector}
        domain:
          files: ["**/internal/domain/**", "!$test"]
          deny:
            - {pkg: tronco/internal/app}
            - {pkg: tronco/internal/ui}
            - {pkg: tronco/internal/connector}
            - {pkg: tronco/internal/workflow}
        tariff:
          files: ["**/internal/tariff/**", "!$test"]
          deny:
            - {pkg: tronco/internal/app}
            - {pkg: tronco/internal/ui}
            - {pkg: tronco/internal/connector}
            - {pkg: tronco/internal/workflow}
            - {pkg: tronco/internal/domain}
            - {pkg: tronco/internal/platform, desc: no database}
            - {pkg: github.com/jackc/pgx, desc: no database}
        platform:
          files: ["**/internal/platform/**", "!$test"]
          deny:
            - {pkg: tronco/internal/app}
            - {pkg: tronco/internal/ui}
            - {pkg: tronco/internal/connector}
            - {pkg: tronco/internal/workflow}
            - {pkg: tronco/internal/domain}
            - {pkg: tronco/internal/tariff}
        value:
          files: ["**/internal/value/**", "!$test"]
          deny:
            - {pkg: tronco/internal/app}
            - {pkg: tronco/internal/ui}
            - {pkg: tronco/internal/connector}
            - {pkg: tronco/internal/workflow}
            - {pkg: tronco/internal/domain}
            - {pkg: tronco/internal/tariff}
            - {pkg: tronco/internal/platform}
        # Each domain imports only those before it. The last, insight, may import any.
        identity:
          files: ["**/internal/domain/identity/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity]
        tenancy:
          files: ["**/internal/domain/tenancy/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy]
        files:
          files: ["**/internal/domain/files/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/files]
        pricing:
          files: ["**/internal/domain/pricing/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/pricing]
        catalog:
          files: ["**/internal/domain/catalog/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/pricing, tronco/internal/domain/catalog]
        customers:
          files: ["**/internal/domain/customers/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers]
        telco:
          files: ["**/internal/domain/telco/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers, tronco/internal/domain/telco]
        credit:
          files: ["**/internal/domain/credit/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers, tronco/internal/domain/telco, tronco/internal/domain/credit]
        rating:
          files: ["**/internal/domain/rating/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/files, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers, tronco/internal/domain/telco, tronco/internal/domain/credit, tronco/internal/domain/rating]
        reconciliation:
          files: ["**/internal/domain/reconciliation/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/files, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers, tronco/internal/domain/telco, tronco/internal/domain/credit, tronco/internal/domain/rating, tronco/internal/domain/reconciliation]
        billing:
          files: ["**/internal/domain/billing/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/files, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers, tronco/internal/domain/telco, tronco/internal/domain/credit, tronco/internal/domain/rating, tronco/internal/domain/billing]
        control:
          files: ["**/internal/domain/control/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/files, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers, tronco/internal/domain/telco, tronco/internal/domain/credit, tronco/internal/domain/rating, tronco/internal/domain/billing, tronco/internal/domain/control]
        collection:
          files: ["**/internal/domain/collection/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/files, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers, tronco/internal/domain/telco, tronco/internal/domain/credit, tronco/internal/domain/rating, tronco/internal/domain/billing, tronco/internal/domain/control, tronco/internal/domain/collection]
        fiscal:
          files: ["**/internal/domain/fiscal/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/files, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers, tronco/internal/domain/telco, tronco/internal/domain/credit, tronco/internal/domain/rating, tronco/internal/domain/billing, tronco/internal/domain/control, tronco/internal/domain/collection, tronco/internal/domain/fiscal]
        messages:
          files: ["**/internal/domain/messages/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/files, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers, tronco/internal/domain/telco, tronco/internal/domain/credit, tronco/internal/domain/rating, tronco/internal/domain/billing, tronco/internal/domain/control, tronco/internal/domain/collection, tronco/internal/domain/fiscal, tronco/internal/domain/messages]
        numbers:
          files: ["**/internal/domain/numbers/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/files, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers, tronco/internal/domain/telco, tronco/internal/domain/credit, tronco/internal/domain/rating, tronco/internal/domain/billing, tronco/internal/domain/control, tronco/internal/domain/numbers]
        provisioning:
          files: ["**/internal/domain/provisioning/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/files, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers, tronco/internal/domain/telco, tronco/internal/domain/credit, tronco/internal/domain/rating, tronco/internal/domain/billing, tronco/internal/domain/control, tronco/internal/domain/provisioning]
        network:
          files: ["**/internal/domain/network/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/network]
        sales:
          files: ["**/internal/domain/sales/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/files, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers, tronco/internal/domain/telco, tronco/internal/domain/credit, tronco/internal/domain/rating, tronco/internal/domain/billing, tronco/internal/domain/control, tronco/internal/domain/messages, tronco/internal/domain/numbers, tronco/internal/domain/provisioning, tronco/internal/domain/network, tronco/internal/domain/sales]
        inbox:
          files: ["**/internal/domain/inbox/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/inbox]
        notify:
          files: ["**/internal/domain/notify/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/tenancy, tronco/internal/domain/files, tronco/internal/domain/pricing, tronco/internal/domain/catalog, tronco/internal/domain/customers, tronco/internal/domain/telco, tronco/internal/domain/credit, tronco/internal/domain/rating, tronco/internal/domain/billing, tronco/internal/domain/control, tronco/internal/domain/notify]
        replies:
          files: ["**/internal/domain/replies/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/replies]
        legacy:
          files: ["**/internal/domain/legacy/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/legacy]
        audit:
          files: ["**/internal/domain/audit/**", "!$test"]
          list-mode: lax
          deny: [{pkg: tronco/internal/domain}]
          allow: [tronco/internal/domain/identity, tronco/internal/domain/audit]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [tronco]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
