format: 1
mode: compatibility-regression
blame: [queueclient]
why: The change is complete, but the errors of Publish no longer name the topic.
