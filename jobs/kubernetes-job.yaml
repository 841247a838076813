# One run, with inputs and store on S3 and no disk. The ConfigMap `lithodask` holds lithodask.yaml,
# and the Secret `lithodask` holds AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
apiVersion: batch/v1
kind: Job
metadata:
  name: lithodask
spec:
  # Each try resumes, and together they outlast the lock of a pod that was killed.
  backoffLimit: 6
  podFailurePolicy:
    rules:
      - action: FailJob # a bad config, or files left out: another try would end the same
        onExitCodes: {operator: In, values: [2, 3]}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true}
      containers:
        - name: lithodask
          image: registry.example/lithodask:0.5.0
          args: [lithodask, run, /config/lithodask.yaml]
          envFrom: [{secretRef: {name: lithodask}}]
          resources:
            limits: {cpu: "8", memory: 16Gi}
          volumeMounts: [{name: config, mountPath: /config, readOnly: true}]
      volumes: [{name: config, configMap: {name: lithodask}}]
