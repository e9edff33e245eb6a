# Copy to .github/workflows/baremo.yml. The job fails unless the verdict is Go.
name: baremo

on:
  pull_request:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: astral-sh/setup-uv@v7

      - name: Keep the local model between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/baremo
          key: baremo-model

      - name: Install baremo
        env:
          # A repository variable: git+https://HOST/PATH/baremo@TAG, or a wheel's URL.
          BAREMO_SOURCE: ${{ vars.BAREMO_SOURCE }}
        run: uv tool install "$BAREMO_SOURCE"

      # Start your bot here, if the pull request builds it.

      - name: Go or No-Go
        env:
          DEEPSEEK_API_KEY: ${{ secrets.DEEPSEEK_API_KEY }}
          BOT_TOKEN: ${{ secrets.BOT_TOKEN }}
        run: |
          if [ -f baseline.json ]; then set -- --baseline baseline.json; fi
          baremo run "$@" --junit junit.xml --markdown summary.md --html report.html --json > run.json

      - name: Show the summary
        if: always() && hashFiles('summary.md') != ''
        run: cat summary.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: baremo
          path: |
            run.json
            report.html
            junit.xml
