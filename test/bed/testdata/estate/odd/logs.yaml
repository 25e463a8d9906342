retention: 1000000
storage: {bucket: odd-logs, size: 1000000, enabled: yes}
