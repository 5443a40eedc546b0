global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: parlor
    static_configs:
      - targets: ["parlor-1:9464", "parlor-2:9464"]
