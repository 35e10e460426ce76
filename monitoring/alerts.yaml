# Prometheus rules for one installation. docs/guides/monitoring.md says what to do for each.
groups:
  - name: belfry
    rules:
      - alert: BelfryOverdue
        expr: max(belfry_overdue_age_seconds{waiting_on="none"}) > 60
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Work has been due for over a minute, and no limit or pause explains it.
      - alert: BelfryBreakerOpen
        expr: max(belfry_overdue_tasks{waiting_on="breaker"}) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A breaker has held tasks for 10 minutes.
      - alert: BelfrySlowTarget
        expr: max(belfry_overdue_age_seconds{waiting_on="slots"}) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Tasks have waited over a minute for a target that is slow or hangs.
      - alert: BelfryTasksNotTaken
        expr: max(belfry_overdue_age_seconds{waiting_on="consumer"}) > 300
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Tasks of a pull queue have waited over 5 minutes for a consumer.
      - alert: BelfryPaused
        expr: max(belfry_paused) == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Everything has been paused for 15 minutes.
      - alert: BelfryRescuing
        expr: sum(rate(belfry_rescued_total[5m])) / sum(rate(belfry_attempts_total[5m])) > 0.1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Workers take over a tenth of their tasks straight from Redis, because the normal path has stalled.
      - alert: BelfryPartitionUnowned
        expr: min(belfry_partitions_unowned) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: A partition has no poller that holds its lease.
      - alert: BelfryDeadLetters
        expr: max(belfry_dead_tasks) - min(min_over_time(belfry_dead_tasks[30m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Tasks have died in the last 30 minutes.
      - alert: BelfryClockSkew
        expr: abs(belfry_clock_offset_seconds) > 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A host's clock and Redis's differ by over a second.
      - alert: BelfryRedisMemory
        expr: max by (node) (belfry_store_memory_bytes / (belfry_store_memory_limit_bytes > 0)) > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Redis is above 80% of its memory limit.
      - alert: BelfryStoreDisk
        expr: max(belfry_store_disk_bytes / belfry_store_disk_limit_bytes) > 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Kvrocks has used over 80% of its room on disk.
      - alert: BelfryStoreDown
        expr: (max(belfry_store_up) or vector(0)) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No api can read Redis, or no api is being scraped.
