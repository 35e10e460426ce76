FROM belfry-stand-in
COPY etcd etcdctl /usr/local/bin/
