# For `promtool test rules`: each alert fires on its cause, and is quiet on something like it.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'belfry_overdue_age_seconds{waiting_on="none"}', values: "90+0x30" }
    alert_rule_test:
      - alertname: BelfryOverdue
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: "critical" }
            exp_annotations:
              summary: Work has been due for over a minute, and no limit or pause explains it.
  - interval: 1m
    input_series:
      - { series: 'belfry_overdue_age_seconds{waiting_on="none"}', values: "1+0x30" }
      - { series: 'belfry_overdue_age_seconds{waiting_on="rate"}', values: "900+0x30" }
    alert_rule_test:
      - alertname: BelfryOverdue
        eval_time: 20m
        exp_alerts: []
  - interval: 1m
    input_series:
      - { series: 'belfry_overdue_age_seconds{waiting_on="slots"}', values: "5+0x15 90+0x15" }
    alert_rule_test:
      - alertname: BelfrySlowTarget
        eval_time: 14m
        exp_alerts: []
      - alertname: BelfrySlowTarget
        eval_time: 25m
        exp_alerts:
          - exp_labels: { severity: "warning" }
            exp_annotations:
              summary: Tasks have waited over a minute for a target that is slow or hangs.
  - interval: 1m
    input_series:
      - { series: 'belfry_overdue_age_seconds{waiting_on="consumer"}', values: "90+0x15 400+0x15" }
    alert_rule_test:
      - alertname: BelfryTasksNotTaken
        eval_time: 14m
        exp_alerts: []
      - alertname: BelfryTasksNotTaken
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: "warning" }
            exp_annotations:
              summary: Tasks of a pull queue have waited over 5 minutes for a consumer.
  - interval: 1m
    input_series:
      - { series: belfry_paused, values: "1+0x30" }
    alert_rule_test:
      - alertname: BelfryPaused
        eval_time: 10m
        exp_alerts: []
      - alertname: BelfryPaused
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: "warning" }
            exp_annotations:
              summary: Everything has been paused for 15 minutes.
  - interval: 1m
    input_series:
      - { series: 'belfry_overdue_tasks{waiting_on="breaker"}', values: "3+0x30" }
    alert_rule_test:
      - alertname: BelfryBreakerOpen
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: "warning" }
            exp_annotations:
              summary: A breaker has held tasks for 10 minutes.
  - interval: 1m
    input_series:
      - { series: 'belfry_overdue_tasks{waiting_on="breaker"}', values: "0+0x15 3+0x15" }
    alert_rule_test:
      - alertname: BelfryBreakerOpen
        eval_time: 20m
        exp_alerts: []
  - interval: 1m
    input_series:
      - { series: "belfry_partitions_unowned", values: "32+0x30" }
    alert_rule_test:
      - alertname: BelfryPartitionUnowned
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: "warning" }
            exp_annotations:
              summary: A partition has no poller that holds its lease.
  - interval: 1m
    input_series:
      - { series: "belfry_partitions_unowned", values: "0+0x18 32 0+0x10" }
    alert_rule_test:
      - alertname: BelfryPartitionUnowned
        eval_time: 20m
        exp_alerts: []
  - interval: 1m
    input_series:
      - { series: "belfry_dead_tasks", values: "5+0x15 6+0x15" }
    alert_rule_test:
      - alertname: BelfryDeadLetters
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: "warning" }
            exp_annotations:
              summary: Tasks have died in the last 30 minutes.
  - interval: 1m
    input_series:
      - { series: "belfry_dead_tasks", values: "5+0x15 2+0x15" }
    alert_rule_test:
      - alertname: BelfryDeadLetters
        eval_time: 20m
        exp_alerts: []
  - interval: 1m
    input_series:
      - { series: 'belfry_clock_offset_seconds{instance="a"}', values: "-3+0x30" }
    alert_rule_test:
      - alertname: BelfryClockSkew
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: "warning", instance: "a" }
            exp_annotations:
              summary: A host's clock and Redis's differ by over a second.
  - interval: 1m
    input_series:
      - { series: 'belfry_clock_offset_seconds{instance="a"}', values: "0.02+0x30" }
    alert_rule_test:
      - alertname: BelfryClockSkew
        eval_time: 20m
        exp_alerts: []
  - interval: 1m
    input_series:
      - { series: 'belfry_store_memory_bytes{node="0"}', values: "85+0x30" }
      - { series: 'belfry_store_memory_limit_bytes{node="0"}', values: "100+0x30" }
    alert_rule_test:
      - alertname: BelfryRedisMemory
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: "warning", node: "0" }
            exp_annotations:
              summary: Redis is above 80% of its memory limit.
  - interval: 1m
    input_series:
      - { series: 'belfry_store_memory_bytes{node="0"}', values: "85+0x30" }
      - { series: 'belfry_store_memory_limit_bytes{node="0"}', values: "0+0x30" }
    alert_rule_test:
      - alertname: BelfryRedisMemory
        eval_time: 20m
        exp_alerts: []
  - interval: 1m
    input_series:
      - { series: 'belfry_store_disk_bytes{node="0"}', values: "70+1x30" }
      - { series: 'belfry_store_disk_limit_bytes{node="0"}', values: "100+0x30" }
    alert_rule_test:
      - alertname: BelfryStoreDisk
        eval_time: 10m
        exp_alerts: []
      - alertname: BelfryStoreDisk
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: "warning" }
            exp_annotations:
              summary: Kvrocks has used over 80% of its room on disk.
  - interval: 1m
    input_series:
      - { series: "belfry_store_up", values: "1+0x5 stale" }
    alert_rule_test:
      - alertname: BelfryStoreDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: "critical" }
            exp_annotations:
              summary: No api can read Redis, or no api is being scraped.
  - interval: 1m
    input_series:
      - { series: 'belfry_store_up{instance="a"}', values: "1+0x30" }
      - { series: 'belfry_store_up{instance="b"}', values: "0+0x30" }
    alert_rule_test:
      - alertname: BelfryStoreDown
        eval_time: 20m
        exp_alerts: []
  - interval: 1m
    input_series:
      - { series: "belfry_rescued_total", values: "0+50x30" }
      - { series: 'belfry_attempts_total{outcome="succeeded"}', values: "0+100x30" }
    alert_rule_test:
      - alertname: BelfryRescuing
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: "warning" }
            exp_annotations:
              summary: Workers take over a tenth of their tasks straight from Redis, because the normal path has stalled.
  - interval: 1m
    input_series:
      - { series: "belfry_rescued_total", values: "0+1x30" }
      - { series: 'belfry_attempts_total{outcome="succeeded"}', values: "0+100x30" }
    alert_rule_test:
      - alertname: BelfryRescuing
        eval_time: 20m
        exp_alerts: []
