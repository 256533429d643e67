global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: linkrec
    basic_auth:
      username: prometheus
      password_file: /run/secrets/metrics_token
    static_configs:
      - targets: ["linkrec:9447"]
