# A real Temporal server and a real S3 server, for the tests of remote workers.
conda_install cluster temporalio-cli seaweedfs
