# For cert-manager: a private CA, and the certificate that Flink's processes show each other.
# Flink lets in whoever has a certificate from this CA, so issue nothing else with it.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: lethe-self-signed
  namespace: lethe
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: lethe-ca
  namespace: lethe
spec:
  isCA: true
  commonName: lethe-ca
  duration: 87600h
  secretName: lethe-ca
  issuerRef:
    name: lethe-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: lethe-ca
  namespace: lethe
spec:
  ca:
    secretName: lethe-ca
---
apiVersion: v1
kind: Secret
metadata:
  name: lethe-keystore
  namespace: lethe
stringData:
  password: changeit
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: lethe-tls
  namespace: lethe
spec:
  commonName: lethe
  dnsNames: [lethe-rest.lethe, lethe-rest.lethe.svc, lethe-rest.lethe.svc.cluster.local]
  usages: [digital signature, key encipherment, server auth, client auth]
  # Flink reads it only at start, so restart the job at least once in these last 180 days.
  duration: 17520h
  renewBefore: 4320h
  secretName: lethe-tls
  keystores:
    jks:
      create: true
      passwordSecretRef:
        name: lethe-keystore
        key: password
  issuerRef:
    name: lethe-ca
