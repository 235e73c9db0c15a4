# One image for the coordinator, the scheduler and the workers. From the repository's root:
#
#     docker build --file cluster/Dockerfile --tag dcse-dist:0.3.0 .
FROM python:3.11-slim

COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY dcse_dist /source/dcse_dist
COPY jobs/fiction.toml /source/jobs/
RUN pip install --no-cache-dir --constraint /source/constraints.txt '/source[s3]'

RUN useradd --create-home --uid 1000 dcse
USER 1000
WORKDIR /home/dcse
# The model goes into the image, so that no pod downloads it.
RUN dcse fetch model
