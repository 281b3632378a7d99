# serve deploy docker/serve.yaml. Every node needs Painwatch and PAINWATCH_DATABASE_URL.
proxy_location: EveryNode
http_options:
  host: 127.0.0.1 # For a TLS proxy on the same node.
  port: 8000
logging_config:
  enable_access_log: false # A URL can hold a patient reference.

applications:
  - name: painwatch
    import_path: painwatch.cluster:app
    runtime_env:
      env_vars: { PAINWATCH_THREADS: "2" }
    deployments:
      - name: Painwatch
        # An open camera or event stream counts as one ongoing request.
        autoscaling_config:
          min_replicas: 2
          max_replicas: 64
          target_ongoing_requests: 30
          downscale_delay_s: 3600
        ray_actor_options: { num_cpus: 2 } # And num_gpus: 1, on GPU nodes.
        health_check_period_s: 2
        health_check_timeout_s: 10
        # Streams never end by themselves, and cameras reconnect at once.
        graceful_shutdown_timeout_s: 5
