# This URL takes the place of the one in the secret belfry-servers. No store is made on disk while that server has one.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: belfry
          env:
            - name: BELFRY_FORMER_REDIS_URL
              valueFrom:
                secretKeyRef: { name: belfry-servers, key: BELFRY_REDIS_URL }
            - name: STORE_PASSWORD
              valueFrom:
                secretKeyRef: { name: belfry-redis, key: password }
            - { name: BELFRY_REDIS_URL, value: "redis://:$(STORE_PASSWORD)@belfry-kvrocks:6379" }
