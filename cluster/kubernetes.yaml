# A run as a job of the Dask operator. Build cluster/Dockerfile and name your image below, put the corpus on
# a ReadWriteMany volume claimed as dcse-data, and `kubectl apply --filename` this file.
# To resume, delete the job and apply it again.
#
# Whoever reaches a Dask port can run code in these pods. So they speak only TLS, and do not start without a key:
#
#     openssl req -x509 -newkey rsa:2048 -nodes -days 60 -subj /CN=dask -keyout key.pem -out certificate.pem
#     kubectl create secret tls dcse-tls --key key.pem --cert certificate.pem && rm key.pem
apiVersion: kubernetes.dask.org/v1
kind: DaskJob
metadata:
  name: dcse
spec:
  job:
    spec:
      restartPolicy: Never
      securityContext: &security
        fsGroup: 1000
      volumes: &volumes
        - name: data
          persistentVolumeClaim:
            claimName: dcse-data
        - &key
          name: key
          secret: {secretName: dcse-tls, defaultMode: 0440}
      containers:
        - name: job
          image: &image dcse-dist:0.3.0
          command: [dcse, run, /data/corpus, -o, /data/run, --scheduler, "tls://dcse-scheduler:8786", --timeout, "1800"]
          env: &env
            - {name: DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION, value: "True"}
            - {name: DASK_DISTRIBUTED__COMM__TLS__CA_FILE, value: /key/tls.crt}
            - {name: DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__CERT, value: /key/tls.crt}
            - {name: DASK_DISTRIBUTED__COMM__TLS__SCHEDULER__KEY, value: /key/tls.key}
            - {name: DASK_DISTRIBUTED__COMM__TLS__WORKER__CERT, value: /key/tls.crt}
            - {name: DASK_DISTRIBUTED__COMM__TLS__WORKER__KEY, value: /key/tls.key}
            - {name: DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT, value: /key/tls.crt}
            - {name: DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY, value: /key/tls.key}
            # The HTTP ports ask for no key, so they serve only the probe.
            - {name: DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES, value: "['distributed.http.health']"}
            - {name: DASK_DISTRIBUTED__WORKER__HTTP__ROUTES, value: "[]"}
          volumeMounts: &mounts
            - name: data
              mountPath: /data
            - &key-mount {name: key, mountPath: /key, readOnly: true}
          resources:
            requests: {cpu: "1", memory: 16Gi}
  cluster:
    spec:
      worker:
        replicas: 32
        spec:
          securityContext: *security
          volumes: *volumes
          containers:
            - name: worker
              image: *image
              command: [dask, worker, "tls://dcse-scheduler:8786", --protocol, tls]
              env: *env
              args: [--name, $(DASK_WORKER_NAME), --nthreads, "1", --memory-limit, "0", --no-dashboard]
              volumeMounts: *mounts
              # For spaCy. Give 6Gi with --parser stanza, and 10Gi with --coreference neural. A document that
              # passes the limit kills the whole container; the run notes that, and rejects it in the end.
              resources:
                requests: {cpu: "1", memory: 4Gi}
                limits: {memory: 4Gi}
      scheduler:
        spec:
          securityContext: *security
          volumes: [*key]
          containers:
            - name: scheduler
              image: *image
              command: [dask, scheduler, --protocol, tls, --no-dashboard]
              env: *env
              volumeMounts: [*key-mount]
              ports:
                - {name: tcp-comm, containerPort: 8786, protocol: TCP}
                - {name: http-dashboard, containerPort: 8787, protocol: TCP}
              readinessProbe:
                httpGet: {port: http-dashboard, path: /health}
                periodSeconds: 10
              resources:
                requests: {cpu: "1", memory: 4Gi}
        service:
          type: ClusterIP
          selector:
            dask.org/cluster-name: dcse
            dask.org/component: scheduler
          ports:
            - {name: tcp-comm, port: 8786, targetPort: tcp-comm, protocol: TCP}
            - {name: http-dashboard, port: 8787, targetPort: http-dashboard, protocol: TCP}
