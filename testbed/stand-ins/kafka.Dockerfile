FROM belfry-stand-in
COPY kafka /opt/kafka
COPY kafka.sh /usr/local/bin/
RUN chmod 755 /usr/local/bin/kafka.sh && install -d -o 1000 -g 1000 /var/lib/kafka/data
USER 1000:1000
CMD ["kafka.sh"]
