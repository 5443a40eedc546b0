# Prometheus alert rules. A deployment is told from another by its `namespace` and `job` labels.
groups:
  - name: parlor
    rules:
      - alert: ParlorAbsent
        expr: absent(parlor_ready)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of Parlor is being scraped.
          description: Either none runs, or Prometheus cannot reach the metrics port.

      - alert: ParlorNoReadyReplica
        expr: sum by (namespace, job) (parlor_ready) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Nobody can play.
          description: Replicas run but none is ready, which means that they cannot reach Redis.

      - alert: ParlorReplicaNotReady
        expr: parlor_ready == 0 and on (namespace, job) sum by (namespace, job) (parlor_ready) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A replica is unready while others serve.
          description: Read its log, and check its way to Redis.

      - alert: ParlorCallsFailing
        expr: |
          sum by (namespace, job) (rate(parlor_calls_total{code=~"UNAVAILABLE|INTERNAL|UNKNOWN|DEADLINE_EXCEEDED"}[5m]))
            / sum by (namespace, job) (rate(parlor_calls_total[5m])) > 0.02
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: More than 2% of calls fail through the service's fault.
          description: >-
            The log names the reason. With STORE_FULL, give Redis more memory, or restart with a shorter
            --ended-retention, which also frees what is stored.

      # The second half catches the first failure, whose series has no earlier sample to rise from.
      - alert: ParlorCorruptData
        expr: |
          sum by (namespace, job) (
            increase(parlor_calls_total{code="DATA_LOSS"}[15m]) > 0
            or (parlor_calls_total{code="DATA_LOSS"} > 0 unless parlor_calls_total{code="DATA_LOSS"} offset 15m)
          )
        labels: {severity: warning}
        annotations:
          summary: A stored match or player cannot be read.
          description: The log names it. Check that nothing else writes to Parlor's keys, and that Redis evicts none.

      - alert: ParlorMovesSlow
        expr: |
          histogram_quantile(0.99,
            sum by (namespace, job, le) (rate(parlor_call_seconds_bucket{method="SubmitMove"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One move in a hundred takes more than 250 ms.
          description: If the store's latency is as high, look at Redis. Otherwise add replicas.

      - alert: ParlorStoreErrors
        expr: sum by (namespace, job) (rate(parlor_store_errors_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Store operations keep failing.
          description: A failover passes sooner than this. Check Redis's memory, disk and network.

      - alert: ParlorBackgroundWorkFailing
        expr: sum by (namespace, job, task) (increase(parlor_background_errors_total[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Background work keeps failing: {{ $labels.task }}."
          description: Clocks, bots or clean-up may have stopped, though calls are answered. The log gives the error.

      - alert: ParlorTimersLate
        expr: histogram_quantile(0.99, sum by (namespace, job, le) (rate(parlor_timer_lag_seconds_bucket[5m]))) > 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Clocks and other due work run more than 2 seconds late.
          description: The replicas are short of CPU, or the store is slow.

      - alert: ParlorBotsBehind
        expr: parlor_bot_queue > 50
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 50 bot moves wait on one replica.
          description: Add replicas, or give them more CPU and raise --bot-threads.

      # As for corrupt data, the second half catches a series that begins with a fault.
      - alert: ParlorGameFaults
        expr: |
          sum by (namespace, job, game) (
            increase(parlor_game_faults_total[15m]) > 0
            or (parlor_game_faults_total > 0 unless parlor_game_faults_total offset 15m)
          )
        labels: {severity: warning}
        annotations:
          summary: "The code of the game {{ $labels.game }} has failed."
          description: >-
            The log's "game fault" names the file, the line and the match. Ship a mended file. Running matches keep
            the version that they began with.

      - alert: ParlorGameFileRefused
        expr: max by (namespace, job) (parlor_game_files_refused) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A game file does not load, so no replica can start.
          description: >-
            Running replicas play its last good version. The log's "game file refused" names the file and the line.
            Mend or remove it before anything restarts.

      # Every replica reports the whole service's backlog. A burst is no harm while it drains, so this goes by age.
      - alert: ParlorWebhookBacklog
        expr: |
          max by (namespace, job) (parlor_webhook_backlog)
            and max by (namespace, job) (parlor_webhook_oldest_seconds) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $value | printf "%.0f" }} webhooks wait, the oldest for over 15 minutes.'
          description: >-
            Your receiver is down, slow or refuses them. The console's list of deliveries gives each one's last error.
            They are tried for three days.

      - alert: ParlorWebhooksFailed
        expr: sum by (namespace, job) (increase(parlor_webhook_attempts_total{result="failed"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A webhook is no longer tried.
          description: Your receiver answered 410, or three days have passed. Mend it, and redeliver from the console.

      - alert: ParlorWebhooksDropped
        expr: sum by (namespace, job, type) (increase(parlor_webhook_dropped_total[15m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "The backlog is full, and {{ $labels.type }} webhooks are lost."
          description: Bring your receiver back, or raise --webhook-backlog if the store has room.

      - alert: ParlorArchiveUnreachable
        expr: count by (namespace, job) (parlor_archive_up == 0)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Replicas that cannot reach the archive: {{ $value }}."
          description: >-
            Play goes on, but calls that need an archived match fail, and ended matches wait in the store. The log
            gives the error. Check PostgreSQL, the way to it, and its limit on connections.

      # Every replica reports the whole service's backlog. An archive that is new, or back after an outage, begins far
      # behind. That is no harm while the oldest match that waits is younger than it was.
      - alert: ParlorArchiveBacklog
        expr: |
          max by (namespace, job) (parlor_archive_backlog)
            and max by (namespace, job) (parlor_archive_oldest_seconds) > 1200
            unless max by (namespace, job) (parlor_archive_oldest_seconds)
              < max by (namespace, job) (parlor_archive_oldest_seconds offset 5m)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: '{{ $value | printf "%.0f" }} ended matches wait for the archive, the oldest for over 30 minutes.'
          description: >-
            Nothing is lost, but the store grows until they move. Check that PostgreSQL answers, takes writes and has
            room on its disk.
