# For `promtool test rules`. Each test compares all the alerts that fire, so it shows that the others are quiet.
rule_files: [../helm/parlor/monitoring/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a healthy service with refusals of its callers' own making
    interval: 1m
    input_series:
      - {series: 'parlor_ready{job="p",instance="a"}', values: 1x30}
      - {series: 'parlor_calls_total{job="p",code="OK"}', values: 0+600x30}
      - {series: 'parlor_calls_total{job="p",code="INVALID_ARGUMENT"}', values: 0+600x30}
      - {series: 'parlor_calls_total{job="p",code="UNAVAILABLE"}', values: 0+6x30}
      - {series: 'parlor_call_seconds_bucket{job="p",method="SubmitMove",le="0.1"}', values: 0+600x30}
      - {series: 'parlor_call_seconds_bucket{job="p",method="SubmitMove",le="+Inf"}', values: 0+600x30}
      - {series: 'parlor_call_seconds_bucket{job="p",method="SignIn",le="0.1"}', values: 0x30}
      - {series: 'parlor_call_seconds_bucket{job="p",method="SignIn",le="1"}', values: 0+600x30}
      - {series: 'parlor_call_seconds_bucket{job="p",method="SignIn",le="+Inf"}', values: 0+600x30}
      - {series: 'parlor_timer_lag_seconds_bucket{job="p",le="1"}', values: 0+60x30}
      - {series: 'parlor_timer_lag_seconds_bucket{job="p",le="+Inf"}', values: 0+60x30}
      - {series: 'parlor_bot_queue{job="p"}', values: 3x30}
      - {series: 'parlor_game_faults_total{job="p",game="sticks"}', values: 0x30}
      # A game file that was caught half written.
      - {series: 'parlor_game_files_refused{job="p"}', values: 0x10 1 0x18}
      # Many webhooks that drain quickly, and an old failed one that is redelivered.
      - {series: 'parlor_webhook_backlog{job="p"}', values: 50000x30}
      - {series: 'parlor_webhook_oldest_seconds{job="p"}', values: 20x10 300000 20x18}
      - {series: 'parlor_webhook_attempts_total{job="p",result="retried"}', values: 0+60x30}
      - {series: 'parlor_webhook_attempts_total{job="p",result="failed"}', values: 1x30}
      - {series: 'parlor_webhook_dropped_total{job="p",type="match.ended"}', values: 0x30}
      # PostgreSQL restarts, and the matches that ended meanwhile move soon after.
      - {series: 'parlor_archive_up{job="p"}', values: 1x10 0x2 1x16}
      - {series: 'parlor_archive_backlog{job="p"}', values: 2x10 100+100x2 2x16}
      - {series: 'parlor_archive_oldest_seconds{job="p"}', values: 1x10 60+60x2 1x16}
      # A failover.
      - {series: 'parlor_store_errors_total{job="p"}', values: 0x10 500x20}
      - {series: 'parlor_background_errors_total{job="p",task="timers"}', values: 0x10 50 100x19}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[30m])
        eval_time: 30m
        exp_samples: []

  - name: nothing is scraped
    interval: 1m
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 5m
        exp_samples: [{labels: '{alertname="ParlorAbsent"}', value: 1}]

  - name: one replica turns unready, and then the other
    interval: 1m
    input_series:
      - {series: 'parlor_ready{job="p",instance="a"}', values: 0x20}
      - {series: 'parlor_ready{job="p",instance="b"}', values: 1x9 0x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 6m
        exp_samples: [{labels: '{alertname="ParlorReplicaNotReady"}', value: 1}]
      - expr: *firing
        eval_time: 12m
        exp_samples: [{labels: '{alertname="ParlorNoReadyReplica"}', value: 1}]

  - name: a single unreadable record
    interval: 1m
    input_series:
      - {series: 'parlor_ready{job="p"}', values: 1x40}
      - {series: 'parlor_calls_total{job="p",code="DATA_LOSS"}', values: _x5 1x35}
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples: [{labels: '{alertname="ParlorCorruptData"}', value: 1}]
      - expr: *firing
        eval_time: 30m
        exp_samples: []

  - name: one background task fails now and then, while calls are answered
    interval: 1m
    input_series:
      - {series: 'parlor_ready{job="p"}', values: 1x30}
      - {series: 'parlor_background_errors_total{job="p",task="timers"}', values: 0 1x2 2x2 3x2 4x2 5x17}
      - {series: 'parlor_background_errors_total{job="p",task="bots"}', values: 0x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 9m
        exp_samples: []
      - expr: count by (alertname, task) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: '{alertname="ParlorBackgroundWorkFailing",task="timers"}', value: 1}]
      - expr: *firing
        eval_time: 25m
        exp_samples: []

  - name: one game fails once, and later so does one that had no series
    interval: 1m
    input_series:
      - {series: 'parlor_ready{job="p"}', values: 1x70}
      - {series: 'parlor_game_faults_total{job="p",game="hearts"}', values: 0x70}
      - {series: 'parlor_game_faults_total{job="p",game="sticks"}', values: 0x19 1x50}
      - {series: 'parlor_game_faults_total{job="p",game="whist"}', values: _x45 1x25}
    promql_expr_test:
      - expr: &by-game count by (alertname, game) (ALERTS{alertstate="firing"})
        eval_time: 19m
        exp_samples: []
      - expr: *by-game
        eval_time: 21m
        exp_samples: [{labels: '{alertname="ParlorGameFaults",game="sticks"}', value: 1}]
      - expr: *by-game
        eval_time: 46m
        exp_samples: [{labels: '{alertname="ParlorGameFaults",game="whist"}', value: 1}]
      - expr: *by-game
        eval_time: 65m
        exp_samples: []

  - name: two replicas refuse a game file, until it is mended
    interval: 1m
    input_series:
      - {series: 'parlor_ready{job="p"}', values: 1x30}
      - {series: 'parlor_game_files_refused{job="p",instance="a"}', values: 0x4 1x9 0x15}
      - {series: 'parlor_game_files_refused{job="p",instance="b"}', values: 0x5 1x9 0x14}
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples: []
      - expr: *firing
        eval_time: 9m
        exp_samples: [{labels: '{alertname="ParlorGameFileRefused"}', value: 1}]
      - expr: *firing
        eval_time: 17m
        exp_samples: []

  - name: the webhook receiver is away for half an hour, as two replicas report
    interval: 1m
    input_series:
      - {series: 'parlor_ready{job="p"}', values: 1x40}
      - {series: 'parlor_webhook_backlog{job="p",instance="a"}', values: 0+100x30 0x9}
      - {series: 'parlor_webhook_backlog{job="p",instance="b"}', values: 0+100x30 0x9}
      - {series: 'parlor_webhook_oldest_seconds{job="p",instance="a"}', values: 0+60x30 0x9}
      - {series: 'parlor_webhook_oldest_seconds{job="p",instance="b"}', values: 0+60x30 0x9}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: []
      - expr: *firing
        eval_time: 16m
        exp_samples: [{labels: '{alertname="ParlorWebhookBacklog"}', value: 1}]
      - expr: *firing
        eval_time: 31m
        exp_samples: []
    alert_rule_test:
      - alertname: ParlorWebhookBacklog
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: p, severity: warning}
            exp_annotations:
              summary: 2000 webhooks wait, the oldest for over 15 minutes.
              description: >-
                Your receiver is down, slow or refuses them. The console's list of deliveries gives each one's last
                error. They are tried for three days.

  - name: one webhook fails, and later one is dropped
    interval: 1m
    input_series:
      - {series: 'parlor_ready{job="p"}', values: 1x60}
      - {series: 'parlor_webhook_attempts_total{job="p",result="failed"}', values: 0x4 1x55}
      - {series: 'parlor_webhook_dropped_total{job="p",type="match.ended"}', values: 0x60}
      - {series: 'parlor_webhook_dropped_total{job="p",type="turn.waiting"}', values: 0x29 1x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples: [{labels: '{alertname="ParlorWebhooksFailed"}', value: 1}]
      - expr: count by (alertname, type) (ALERTS{alertstate="firing"})
        eval_time: 31m
        exp_samples: [{labels: '{alertname="ParlorWebhooksDropped",type="turn.waiting"}', value: 1}]
      - expr: *firing
        eval_time: 50m
        exp_samples: []

  - name: PostgreSQL is away for 40 minutes, as two replicas report
    interval: 1m
    input_series:
      - {series: 'parlor_ready{job="p"}', values: 1x50}
      - {series: 'parlor_archive_up{job="p",instance="a"}', values: 0x40 1x9}
      - {series: 'parlor_archive_up{job="p",instance="b"}', values: 0x40 1x9}
      - {series: 'parlor_archive_backlog{job="p",instance="a"}', values: 0+100x40 0x9}
      - {series: 'parlor_archive_backlog{job="p",instance="b"}', values: 0+100x40 0x9}
      - {series: 'parlor_archive_oldest_seconds{job="p",instance="a"}', values: 0+60x40 0x9}
      - {series: 'parlor_archive_oldest_seconds{job="p",instance="b"}', values: 0+60x40 0x9}
    promql_expr_test:
      - expr: *firing
        eval_time: 4m
        exp_samples: []
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: '{alertname="ParlorArchiveUnreachable"}', value: 1}]
      - expr: *firing
        eval_time: 31m
        exp_samples:
          - {labels: '{alertname="ParlorArchiveBacklog"}', value: 1}
          - {labels: '{alertname="ParlorArchiveUnreachable"}', value: 1}
      - expr: *firing
        eval_time: 41m
        exp_samples: []
    alert_rule_test:
      - alertname: ParlorArchiveBacklog
        eval_time: 35m
        exp_alerts:
          - exp_labels: {job: p, severity: warning}
            exp_annotations:
              summary: 3500 ended matches wait for the archive, the oldest for over 30 minutes.
              description: >-
                Nothing is lost, but the store grows until they move. Check that PostgreSQL answers, takes writes and
                has room on its disk.

  - name: one replica of two cannot reach the archive
    interval: 1m
    input_series:
      - {series: 'parlor_ready{job="p"}', values: 1x10}
      - {series: 'parlor_archive_up{job="p",instance="a"}', values: 0x10}
      - {series: 'parlor_archive_up{job="p",instance="b"}', values: 1x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 5m
        exp_samples: [{labels: '{alertname="ParlorArchiveUnreachable"}', value: 1}]

  - name: a new archive works through a month of matches, and then one of them does not move
    interval: 1m
    input_series:
      - {series: 'parlor_ready{job="p"}', values: 1x60}
      - {series: 'parlor_archive_up{job="p"}', values: 1x60}
      - {series: 'parlor_archive_backlog{job="p"}', values: 400001-10000x40 1x19}
      - {series: 'parlor_archive_oldest_seconds{job="p"}', values: 2500000-60000x40 100060+60x19}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[50m])
        eval_time: 50m
        exp_samples: []
      - expr: *firing
        eval_time: 56m
        exp_samples: [{labels: '{alertname="ParlorArchiveBacklog"}', value: 1}]

  - name: a struggling service
    interval: 1m
    input_series:
      - {series: 'parlor_ready{job="p"}', values: 1x20}
      - {series: 'parlor_calls_total{job="p",code="OK"}', values: 0+600x20}
      - {series: 'parlor_calls_total{job="p",code="UNAVAILABLE"}', values: 0+30x20}
      - {series: 'parlor_call_seconds_bucket{job="p",method="SubmitMove",le="0.25"}', values: 0+570x20}
      - {series: 'parlor_call_seconds_bucket{job="p",method="SubmitMove",le="1"}', values: 0+600x20}
      - {series: 'parlor_call_seconds_bucket{job="p",method="SubmitMove",le="+Inf"}', values: 0+600x20}
      - {series: 'parlor_timer_lag_seconds_bucket{job="p",le="1"}', values: 0+30x20}
      - {series: 'parlor_timer_lag_seconds_bucket{job="p",le="5"}', values: 0+60x20}
      - {series: 'parlor_timer_lag_seconds_bucket{job="p",le="+Inf"}', values: 0+60x20}
      - {series: 'parlor_store_errors_total{job="p"}', values: 0+30x20}
      - {series: 'parlor_bot_queue{job="p"}', values: 80x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 9m
        exp_samples: []
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="ParlorBotsBehind"}', value: 1}
          - {labels: '{alertname="ParlorCallsFailing"}', value: 1}
          - {labels: '{alertname="ParlorMovesSlow"}', value: 1}
          - {labels: '{alertname="ParlorStoreErrors"}', value: 1}
          - {labels: '{alertname="ParlorTimersLate"}', value: 1}
