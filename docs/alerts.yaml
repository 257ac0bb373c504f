# For the output of `kubectl unstick -A -o prometheus`. scripting.md says how to collect it.
groups:
  - name: kubectl-unstick
    rules:
      - alert: DeletionStuck
        expr: unstick_oldest_age_seconds{verdict=~"stuck|unknown"} > 30 * 60
        annotations:
          summary: A deletion has been {{ $labels.verdict }} for over 30 minutes. Run kubectl unstick -A.
      - alert: DeletionHeld
        expr: unstick_oldest_age_seconds{verdict="protected"} > 60 * 60
        annotations:
          summary: Something in use was deleted, and goes with its data when that use ends. See kubectl unstick --rescue.
      - alert: DeletionsNotChecked
        expr: unstick_unchecked > 0 or absent(unstick_unchecked)
        for: 1h
        annotations:
          summary: The search for stuck deletions is incomplete, or does not run.
