# Copy this file to .github/workflows/checkup.yml in the repository that holds
# the manifest. github-actions.md says what to set up first.
name: Cloud checkup

on:
  schedule:
    - cron: "17 6 * * 1" # Mondays, in UTC
  workflow_dispatch:

concurrency: cloud-checkup # two runs at once would fork the history

permissions:
  contents: read
  id-token: write # to sign in to Google Cloud
  actions: read # to fetch the last run's state

defaults:
  run:
    shell: bash

jobs:
  checkup:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      CHECKUP_COMMAND: run # or: fleet --config fleet.yaml
      INSPECT: ${{ secrets.ANTHROPIC_API_KEY != '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the currency rows read the history
          persist-credentials: false

      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.CHECKUP_SOURCE }}
          ref: ${{ vars.CHECKUP_REF }}
          token: ${{ secrets.CHECKUP_SOURCE_TOKEN || github.token }}
          path: .cloud-checkup-source
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: .cloud-checkup-source/go.mod
          cache: false

      - name: Build cloud-checkup
        run: |
          go -C .cloud-checkup-source build -o "$RUNNER_TEMP/bin/" ./cmd/...
          rm -rf .cloud-checkup-source
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"

      - name: Install Claude Code, for the inspection
        if: env.INSPECT == 'true'
        run: npm install --global @anthropic-ai/claude-code

      # An artifact, since a cache is dropped after seven days without use.
      - name: Restore the state
        id: restore
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          mkdir -p -m 700 "$RUNNER_TEMP/state"
          last=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=checkup-state&per_page=100" --jq '
            .artifacts
            | map(select((.expired | not)
                and .workflow_run.head_branch == env.GITHUB_REF_NAME
                and .workflow_run.head_repository_id == .workflow_run.repository_id))
            | max_by(.created_at) | .workflow_run.id // empty')
          if [ -z "$last" ]; then
            echo "::notice::No earlier state was found, so this run is the baseline."
            exit 0
          fi
          gh run download "$last" --repo "$GITHUB_REPOSITORY" --name checkup-state --dir "$RUNNER_TEMP"
          tar -xzf "$RUNNER_TEMP/state.tgz" -C "$RUNNER_TEMP/state"

      # Without service_account the token names no account, and nothing is read.
      - uses: google-github-actions/auth@v3
        with:
          workload_identity_provider: ${{ vars.CHECKUP_IDENTITY_PROVIDER }}
          service_account: ${{ vars.CHECKUP_SERVICE_ACCOUNT }}

      - name: Check up
        id: checkup
        env:
          CC_STATE_DIR: ${{ runner.temp }}/state
          CLOUD_CHECKUP_WEBHOOK_URL: ${{ secrets.CLOUD_CHECKUP_WEBHOOK_URL }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          read -ra words <<< "$CHECKUP_COMMAND"
          code=0
          cloud-checkup "${words[@]}" --format json --fail-on inconclusive > "$RUNNER_TEMP/result.json" || code=$?
          report=$(jq -r '.run.report_path // empty' "$RUNNER_TEMP/result.json")
          if [ -n "$report" ]; then
            head -c 1000000 "$report" >> "$GITHUB_STEP_SUMMARY" # a larger summary is refused
          else
            echo "There is no report (exit $code); see the log." >> "$GITHUB_STEP_SUMMARY"
          fi
          exit "$code"

      - name: Pack the state
        id: pack
        if: ${{ !cancelled() && steps.restore.outcome == 'success' }}
        run: tar -czf "$RUNNER_TEMP/state.tgz" -C "$RUNNER_TEMP/state" .

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.pack.outcome == 'success' }}
        with:
          name: checkup-state
          path: ${{ runner.temp }}/state.tgz
          retention-days: 90
          overwrite: true
