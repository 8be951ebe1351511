AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: sitegauge measures websites on request and every day.

Parameters:
  RetentionDays:
    Description: Days of history to keep. 0 keeps it for ever.
    Type: Number
    Default: 0
    AllowedValues: [0, 7, 30, 90, 180, 365, 730, 1825]
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 7, 14, 30, 60, 90, 180, 365, 731]
  AlarmEmail:
    Description: An address that is told of alarms. Optional.
    Type: String
    Default: ""
    AllowedPattern: (\S+@\S+)?
  FailureShareAlarm:
    Description: The share of a day's sites, from 0 to 1, above which failures raise an alarm.
    Type: Number
    Default: 0.2
    MinValue: 0
    MaxValue: 1
  MaxConcurrency:
    Description: The most sites that are collected at once, and the most Lighthouse runs and checks. 0 sets no cap.
    Type: Number
    Default: 0
    MinValue: 0
  BrowserMemory:
    Description: MB for each function that runs a browser. Lambda gives one core for each 1769.
    Type: Number
    Default: 3008
    MinValue: 1769
    MaxValue: 10240
  ApiRequestsPerSecond:
    Description: The API's limit for each route.
    Type: Number
    Default: 10
    MinValue: 1
  ApiBurst:
    Description: The requests that a route takes at once.
    Type: Number
    Default: 20
    MinValue: 1
  SweepSchedule:
    Description: When the sites are collected, in UTC.
    Type: String
    Default: cron(0 1 * * ? *)
  CatchUpSchedule:
    Description: When whatever is missing is tried again. Later on the same UTC day.
    Type: String
    Default: cron(0 7 * * ? *)
  HealthSchedule:
    Description: When the day's failures are counted. Later again on the same UTC day.
    Type: String
    Default: cron(0 13 * * ? *)
  ExistingTopicArn:
    Description: An SNS topic in this region to use in place of a new one. Optional.
    Type: String
    Default: ""
    AllowedPattern: (arn:[a-z-]+:sns:[a-z0-9-]+:\d{12}:[\w-]+)?
    ConstraintDescription: must be the ARN of a standard topic, not a FIFO one
  Advisories:
    Description: Whether to download the data of retire.js and endoflife.date every week, and flag vulnerable and unsupported versions.
    Type: String
    Default: "off"
    AllowedValues: ["on", "off"]
  GithubTokenParameter:
    Description: The SSM SecureString that holds a token for putting Lighthouse reports into gists. Optional.
    Type: String
    Default: ""
    AllowedPattern: (/[\w.-]+)*
    ConstraintDescription: must be a name that starts with a slash, such as /sitegauge/github-token
  WebhookParameter:
    Description: The SSM SecureString that holds the URL of a webhook, or an Apprise URL, for the daily message. Optional.
    Type: String
    Default: ""
    AllowedPattern: (/[\w.-]+)*
    ConstraintDescription: must be a name that starts with a slash, such as /sitegauge/webhook

Mappings:
  # 38 days longer than the items that name them, since a blob is renewed once a month. CloudFormation cannot add.
  BlobRetention:
    "0": {Days: 0}
    "7": {Days: 45}
    "30": {Days: 68}
    "90": {Days: 128}
    "180": {Days: 218}
    "365": {Days: 403}
    "730": {Days: 768}
    "1825": {Days: 1863}

Conditions:
  HistoryExpires: !Not [!Equals [!Ref RetentionDays, "0"]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasConcurrencyCap: !Not [!Equals [!Ref MaxConcurrency, "0"]]
  HasOwnTopic: !Equals [!Ref ExistingTopicArn, ""]
  HasAdvisories: !Equals [!Ref Advisories, "on"]
  HasGithubToken: !Not [!Equals [!Ref GithubTokenParameter, ""]]
  HasWebhook: !Not [!Equals [!Ref WebhookParameter, ""]]

Globals:
  Function:
    CodeUri: functions/
    Runtime: python3.13
    Architectures: [x86_64]
    MemorySize: 1769 # one whole core
    Timeout: 30
    Layers: [!Ref DependenciesLayer, !Ref LibraryLayer] # a function's own are added to these
    LoggingConfig: {LogGroup: !Ref FunctionLogs}
    Environment:
      Variables:
        SITEGAUGE_TABLE: !Ref Table
        SITEGAUGE_BUCKET: !Ref Bucket
        SITEGAUGE_STACK: !Ref AWS::StackName
        SITEGAUGE_RETENTION_DAYS: !Ref RetentionDays
        SITEGAUGE_ADVISORIES: !Ref Advisories
        # A throttled call then pauses for at most 15 s in all, so a route answers before the gateway gives up.
        AWS_MAX_ATTEMPTS: 5
        # Where the contents of the other layers are, in a function that has them
        SITEGAUGE_CHROMIUM: /tmp/programs/chromium/chromium
        SITEGAUGE_LIGHTHOUSE: /tmp/programs/lighthouse
        SITEGAUGE_FINGERPRINTS: /opt/fingerprints
        PLAYWRIGHT_NODEJS_PATH: /tmp/programs/node/node
        FONTCONFIG_PATH: /opt/fonts
        HOME: /tmp

Resources:
  # Layers. layers/Makefile builds each; ContentUri is what `sam build --cached` watches for changes.

  DependenciesLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, ContextPath: layers/}
    Properties:
      LayerName: !Sub ${AWS::StackName}-dependencies
      Description: Libraries from PyPI
      ContentUri: layers/
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]

  LibraryLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, ContextPath: layers/}
    Properties:
      LayerName: !Sub ${AWS::StackName}-library
      Description: sitegauge itself
      ContentUri: shared/
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]

  BrowserLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, ContextPath: layers/}
    Properties:
      LayerName: !Sub ${AWS::StackName}-browser
      Description: playwright, Node and Chromium
      ContentUri: layers/
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]

  LighthouseLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, ContextPath: layers/}
    Properties:
      LayerName: !Sub ${AWS::StackName}-lighthouse
      Description: Lighthouse
      ContentUri: shared/sitegauge/capture/lighthouse/
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]

  FingerprintsLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, ContextPath: layers/}
    Properties:
      LayerName: !Sub ${AWS::StackName}-fingerprints
      Description: Wappalyzer's last rules under the MIT licence
      ContentUri: shared/
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]

  AppriseLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: makefile, ContextPath: layers/}
    Properties:
      LayerName: !Sub ${AWS::StackName}-apprise
      Description: Apprise, which sends the daily message by e-mail and to chats
      ContentUri: layers/
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]

  # Data, which outlives the stack

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: domain, AttributeType: S}
        - {AttributeName: date, AttributeType: S}
      KeySchema:
        - {AttributeName: domain, KeyType: HASH}
        - {AttributeName: date, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: by-date
          KeySchema:
            - {AttributeName: date, KeyType: HASH}
            - {AttributeName: domain, KeyType: RANGE}
          Projection: {ProjectionType: ALL}
      TimeToLiveSpecification: {AttributeName: expires_at, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      # The bucket refers to ConvertImages, which therefore cannot refer to the bucket: both work out its name.
      BucketName: !Sub ["sitegauge-${Id}", {Id: !Select [2, !Split [/, !Ref AWS::StackId]]}]
      BucketEncryption:
        ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      OwnershipControls: {Rules: [{ObjectOwnership: BucketOwnerEnforced}]}
      LifecycleConfiguration:
        Rules:
          - {Prefix: results/, Status: Enabled, ExpirationInDays: 1}
          - !If
            - HistoryExpires
            - {Prefix: values/, Status: Enabled, ExpirationInDays: !FindInMap [BlobRetention, !Ref RetentionDays, Days]}
            - !Ref AWS::NoValue
          - !If
            - HistoryExpires
            - {Prefix: captures/, Status: Enabled, ExpirationInDays: !FindInMap [BlobRetention, !Ref RetentionDays, Days]}
            - !Ref AWS::NoValue
          - !If
            - HistoryExpires
            - {Prefix: screenshots/, Status: Enabled, ExpirationInDays: !FindInMap [BlobRetention, !Ref RetentionDays, Days]}
            - !Ref AWS::NoValue
          - !If
            - HistoryExpires
            - {Prefix: thumbnails/, Status: Enabled, ExpirationInDays: !FindInMap [BlobRetention, !Ref RetentionDays, Days]}
            - !Ref AWS::NoValue
          - !If
            - HistoryExpires
            - {Prefix: lighthouse/, Status: Enabled, ExpirationInDays: !FindInMap [BlobRetention, !Ref RetentionDays, Days]}
            - !Ref AWS::NoValue

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  # The ways in

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      Auth: {EnableIamAuthorizer: true, DefaultAuthorizer: AWS_IAM}
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref ApiRequestsPerSecond
        ThrottlingBurstLimit: !Ref ApiBurst
      AccessLogSettings:
        DestinationArn: !GetAtt ApiLogs.Arn
        # Neither path nor query, since a URL in them may hold a password
        Format: >-
          {"request_id": "$context.requestId", "time": "$context.requestTime", "caller": "$context.identity.userArn",
          "route": "$context.routeKey", "status": "$context.status", "ms": "$context.responseLatency"}

  Topic:
    Type: AWS::SNS::Topic
    Condition: HasOwnTopic

  # Permissions that several functions share. Entries, such as the tracked sites, are items whose key starts with #.

  CollectPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Writes a site's day and what follows from it. These functions run other people's pages.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:UpdateItem]
            Resource: !GetAtt Table.Arn
            Condition: {ForAllValues:StringNotLike: {dynamodb:LeadingKeys: ["#*"]}}
          - Effect: Allow
            Action: [dynamodb:Query, dynamodb:UpdateItem, dynamodb:BatchWriteItem, dynamodb:DeleteItem]
            Resource: !GetAtt Table.Arn
            Condition: {ForAllValues:StringEquals: {dynamodb:LeadingKeys: ["#change", "#finding", "#memory", "#state", "#unfinished"]}}
          - Effect: Allow
            Action: dynamodb:Query
            Resource: !GetAtt Table.Arn
            Condition: {ForAllValues:StringEquals: {dynamodb:LeadingKeys: ["#dismissal", "#expectations"]}}
          - Effect: Allow
            Action: dynamodb:GetItem
            Resource: !GetAtt Table.Arn
            Condition: {ForAllValues:StringEquals: {dynamodb:LeadingKeys: ["#retention"]}}
          - Effect: Allow
            Action: s3:PutObject
            Resource: [!Sub "${Bucket.Arn}/values/*", !Sub "${Bucket.Arn}/captures/*"]
          # The values to compare with, and after an upgrade the captures, of which the screenshot is a part.
          # Without ListBucket, S3 answers 403 for a missing one, not 404.
          - Effect: Allow
            Action: [s3:GetObject, s3:ListBucket]
            Resource:
              - !GetAtt Bucket.Arn
              - !Sub ${Bucket.Arn}/values/*
              - !Sub ${Bucket.Arn}/captures/*
              - !Sub ${Bucket.Arn}/screenshots/*
              - !Sub ${Bucket.Arn}/advisories/*

  ReadAdvisoriesPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Reads the advisories.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: s3:GetObject
            Resource: !Sub ${Bucket.Arn}/advisories/*

  ScreenshotPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Keeps a screenshot.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: s3:PutObject
            Resource: !Sub ${Bucket.Arn}/screenshots/*

  LargeAnswerPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Keeps an answer that is too large for Lambda, and signs a link to it.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject]
            Resource: !Sub ${Bucket.Arn}/results/*

  ReadTablePolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Reads days and entries.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:Query]
            Resource: [!GetAtt Table.Arn, !Sub "${Table.Arn}/index/by-date"]

  StartJobPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Notes that a job is waiting.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: dynamodb:BatchWriteItem
            Resource: !GetAtt Table.Arn
            Condition: {ForAllValues:StringEquals: {dynamodb:LeadingKeys: ["#job"]}}

  RunJobPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Keeps a job's state and its result.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:BatchWriteItem]
            Resource: !GetAtt Table.Arn
            Condition: {ForAllValues:StringEquals: {dynamodb:LeadingKeys: ["#job"]}}
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject]
            Resource: !Sub ${Bucket.Arn}/results/*

  LighthouseReportPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Keeps a full report, and reads the token for its gist.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: s3:PutObject
            Resource: !Sub ${Bucket.Arn}/lighthouse/*
          - !If
            - HasGithubToken
            - Effect: Allow
              Action: ssm:GetParameter
              Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter${GithubTokenParameter}
            - !Ref AWS::NoValue

  # Every metric from one load

  ScanHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: scan.http
      Layers: [!Ref BrowserLayer, !Ref FingerprintsLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Policies: [!Ref LargeAnswerPolicy, !Ref ReadAdvisoriesPolicy]
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/scan}}
        # A metric that has no function of its own
        AnyMetric: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: "/api/v1/metrics/{name}"}}

  ScanDaily:
    Type: AWS::Serverless::Function
    Properties:
      Handler: scan.daily
      Layers: [!Ref BrowserLayer, !Ref FingerprintsLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Timeout: 150
      Environment: {Variables: {AWS_MAX_ATTEMPTS: 8}} # the sweep is what gets throttled, and waiting saves a load
      ReservedConcurrentExecutions: !If [HasConcurrencyCap, !Ref MaxConcurrency, !Ref AWS::NoValue]
      Policies: [!Ref CollectPolicy, !Ref ScreenshotPolicy]
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Message:
          Type: SNS
          Properties:
            Topic: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
            FilterPolicyScope: MessageBody
            FilterPolicy:
              metric:
                - exists: false
                # So that a misspelt name is logged and counted, and does not vanish
                - anything-but:
                    [css, css-colors, headers, html, lighthouse, network, page, screenshot-colors, technologies, vitals]
              task: [exists: false, anything-but: [check]]

  # The weekly check of a whole site

  CheckDaily:
    Type: AWS::Serverless::Function
    Properties:
      Handler: check.daily
      Timeout: 900 # The crawl stops after 600 s, and confirming its broken links after 120 s.
      EphemeralStorage: {Size: 2048} # the pages are kept, to find the line of each fault
      Environment: {Variables: {AWS_MAX_ATTEMPTS: 8}}
      ReservedConcurrentExecutions: !If [HasConcurrencyCap, !Ref MaxConcurrency, !Ref AWS::NoValue]
      Policies:
        - !Ref CollectPolicy
        - Statement:
            - Effect: Allow
              Action: dynamodb:BatchWriteItem
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringEquals: {dynamodb:LeadingKeys: ["#success"]}}
      EventInvokeConfig:
        MaximumRetryAttempts: 0 # the catch-up tries again, hours later
        DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}
      Events:
        Message:
          Type: SNS
          Properties:
            Topic: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
            FilterPolicyScope: MessageBody
            FilterPolicy: {task: [check]}

  # One metric

  CssColorsHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: css_colors.http
      Policies: [!Ref LargeAnswerPolicy]
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/metrics/css-colors}}

  CssColorsDaily:
    Type: AWS::Serverless::Function
    Properties:
      Handler: css_colors.daily
      Timeout: 150
      Policies: [!Ref CollectPolicy]
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Message:
          Type: SNS
          Properties:
            Topic: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
            FilterPolicyScope: MessageBody
            FilterPolicy: {metric: [css-colors]}

  CssStatsHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: css_stats.http
      Policies: [!Ref LargeAnswerPolicy]
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/metrics/css}}

  CssStatsDaily:
    Type: AWS::Serverless::Function
    Properties:
      Handler: css_stats.daily
      Timeout: 150
      Policies: [!Ref CollectPolicy]
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Message:
          Type: SNS
          Properties:
            Topic: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
            FilterPolicyScope: MessageBody
            FilterPolicy: {metric: [css]}

  HtmlStatsHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: html_stats.http
      Policies: [!Ref LargeAnswerPolicy]
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/metrics/html}}

  HtmlStatsDaily:
    Type: AWS::Serverless::Function
    Properties:
      Handler: html_stats.daily
      Timeout: 150
      Policies: [!Ref CollectPolicy]
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Message:
          Type: SNS
          Properties:
            Topic: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
            FilterPolicyScope: MessageBody
            FilterPolicy: {metric: [html]}

  HeadersHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: headers.http
      Policies: [!Ref LargeAnswerPolicy]
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/metrics/headers}}

  HeadersDaily:
    Type: AWS::Serverless::Function
    Properties:
      Handler: headers.daily
      Timeout: 150
      Policies: [!Ref CollectPolicy]
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Message:
          Type: SNS
          Properties:
            Topic: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
            FilterPolicyScope: MessageBody
            FilterPolicy: {metric: [headers]}

  PageHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: page.http
      Layers: [!Ref BrowserLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Policies: [!Ref LargeAnswerPolicy]
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/metrics/page}}

  PageDaily:
    Type: AWS::Serverless::Function
    Properties:
      Handler: page.daily
      Layers: [!Ref BrowserLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Timeout: 150
      Policies: [!Ref CollectPolicy]
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Message:
          Type: SNS
          Properties:
            Topic: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
            FilterPolicyScope: MessageBody
            FilterPolicy: {metric: [page]}

  NetworkHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: network.http
      Layers: [!Ref BrowserLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Policies: [!Ref LargeAnswerPolicy]
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/metrics/network}}

  NetworkDaily:
    Type: AWS::Serverless::Function
    Properties:
      Handler: network.daily
      Layers: [!Ref BrowserLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Timeout: 150
      Policies: [!Ref CollectPolicy]
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Message:
          Type: SNS
          Properties:
            Topic: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
            FilterPolicyScope: MessageBody
            FilterPolicy: {metric: [network]}

  VitalsHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: vitals.http
      Layers: [!Ref BrowserLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Policies: [!Ref LargeAnswerPolicy]
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/metrics/vitals}}

  VitalsDaily:
    Type: AWS::Serverless::Function
    Properties:
      Handler: vitals.daily
      Layers: [!Ref BrowserLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Timeout: 150
      Policies: [!Ref CollectPolicy]
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Message:
          Type: SNS
          Properties:
            Topic: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
            FilterPolicyScope: MessageBody
            FilterPolicy: {metric: [vitals]}

  TechnologiesHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: technologies.http
      Layers: [!Ref BrowserLayer, !Ref FingerprintsLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Policies: [!Ref LargeAnswerPolicy, !Ref ReadAdvisoriesPolicy]
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/metrics/technologies}}

  TechnologiesDaily:
    Type: AWS::Serverless::Function
    Properties:
      Handler: technologies.daily
      Layers: [!Ref BrowserLayer, !Ref FingerprintsLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Timeout: 150
      Policies: [!Ref CollectPolicy]
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Message:
          Type: SNS
          Properties:
            Topic: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
            FilterPolicyScope: MessageBody
            FilterPolicy: {metric: [technologies]}

  ScreenshotColorsHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: screenshot_colors.http
      Layers: [!Ref BrowserLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Policies: [!Ref LargeAnswerPolicy]
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/metrics/screenshot-colors}}

  ScreenshotColorsDaily:
    Type: AWS::Serverless::Function
    Properties:
      Handler: screenshot_colors.daily
      Layers: [!Ref BrowserLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Timeout: 150
      Policies: [!Ref CollectPolicy, !Ref ScreenshotPolicy]
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Message:
          Type: SNS
          Properties:
            Topic: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
            FilterPolicyScope: MessageBody
            FilterPolicy: {metric: [screenshot-colors]}

  # Page analysis

  AnalyzeHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: analyze.http
      Layers: [!Ref BrowserLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Environment: {Variables: {SITEGAUGE_WORKER: !Ref AnalyzeJob}}
      Policies:
        - !Ref StartJobPolicy
        - !Ref LargeAnswerPolicy
        - Statement:
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !GetAtt AnalyzeJob.Arn
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/analyze}}

  AnalyzeJob:
    Type: AWS::Serverless::Function
    Properties:
      Handler: analyze.job
      Timeout: 300
      Policies: [!Ref RunJobPolicy]
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 900}

  # Lighthouse

  LighthouseHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: lighthouse.http
      Environment: {Variables: {SITEGAUGE_WORKER: !Ref LighthouseJob}}
      Policies:
        - !Ref StartJobPolicy
        - Statement:
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !GetAtt LighthouseJob.Arn
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/metrics/lighthouse}}

  LighthouseJob:
    Type: AWS::Serverless::Function
    Properties:
      Handler: lighthouse.job
      Layers: [!Ref BrowserLayer, !Ref LighthouseLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Timeout: 300
      Environment: {Variables: {SITEGAUGE_GITHUB_TOKEN_PARAMETER: !Ref GithubTokenParameter}}
      Policies: [!Ref RunJobPolicy, !Ref LighthouseReportPolicy]
      # The caller polls and is told of a failure. The event is kept nowhere, since its URL may hold a secret.
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 900}

  LighthouseDaily:
    Type: AWS::Serverless::Function
    Properties:
      Handler: lighthouse.daily
      Layers: [!Ref BrowserLayer, !Ref LighthouseLayer]
      MemorySize: !Ref BrowserMemory
      EphemeralStorage: {Size: 1024}
      Timeout: 300
      ReservedConcurrentExecutions: !If [HasConcurrencyCap, !Ref MaxConcurrency, !Ref AWS::NoValue]
      Environment: {Variables: {SITEGAUGE_GITHUB_TOKEN_PARAMETER: !Ref GithubTokenParameter}}
      Policies: [!Ref CollectPolicy, !Ref LighthouseReportPolicy]
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Message:
          Type: SNS
          Properties:
            Topic: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
            FilterPolicyScope: MessageBody
            FilterPolicy: {metric: [lighthouse]}

  # The sweep and its ledger

  FanOut:
    Type: AWS::Serverless::Function
    Properties:
      Handler: fan_out.handler
      Timeout: 900
      Environment: {Variables: {SITEGAUGE_TOPIC: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]}}
      Policies:
        - !Ref ReadTablePolicy
        - Statement:
            - Effect: Allow
              Action: dynamodb:BatchWriteItem
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringEquals: {dynamodb:LeadingKeys: ["#sweep", "#former-site", "#expectations"]}}
            - Effect: Allow
              Action: sns:Publish
              Resource: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
            # It alone writes the advisories. Without ListBucket, S3 answers 403 before there are any.
            - !If
              - HasAdvisories
              - Effect: Allow
                Action: [s3:GetObject, s3:PutObject, s3:ListBucket]
                Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/advisories/*"]
              - !Ref AWS::NoValue
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Sweep: {Type: Schedule, Properties: {Schedule: !Ref SweepSchedule}}
        CatchUp: {Type: Schedule, Properties: {Schedule: !Ref CatchUpSchedule, Input: '{"catch_up": true}'}}

  Health:
    Type: AWS::Serverless::Function
    Properties:
      Handler: health.handler
      Layers:
        - !Ref FingerprintsLayer # to compare captures by the same rules as the collecting functions
        - !Ref AppriseLayer
      Timeout: 900
      Environment: {Variables: {SITEGAUGE_WEBHOOK_PARAMETER: !Ref WebhookParameter}}
      Policies:
        - !Ref ReadTablePolicy
        - !Ref ReadAdvisoriesPolicy
        # It works out the changes that a killed function did not, applies new advisories, and notes that the webhook was told.
        - Statement:
            - Effect: Allow
              Action: [dynamodb:UpdateItem, dynamodb:BatchWriteItem, dynamodb:DeleteItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: ["#advisories", "#change", "#finding", "#memory", "#state", "#unfinished", "#webhook"]
            - Effect: Allow
              Action: [s3:GetObject, s3:ListBucket]
              Resource:
                - !GetAtt Bucket.Arn
                - !Sub ${Bucket.Arn}/values/*
                - !Sub ${Bucket.Arn}/captures/*
                - !Sub ${Bucket.Arn}/screenshots/*
            - !If
              - HasWebhook
              - Effect: Allow
                Action: ssm:GetParameter
                Resource: !Sub arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter${WebhookParameter}
              - !Ref AWS::NoValue
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Count: {Type: Schedule, Properties: {Schedule: !Ref HealthSchedule}}

  HealthHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: health.http
      Policies: [!Ref ReadTablePolicy, !Ref LargeAnswerPolicy]
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/health}}

  # After a change of RetentionDays, it rewrites the expiry of each stored item. Otherwise a run reads one item.
  Retention:
    Type: AWS::Serverless::Function
    Properties:
      Handler: retention.handler
      Timeout: 290 # so that a run ends before the next
      Policies:
        - Statement:
            - Effect: Allow
              Action: dynamodb:Scan
              Resource: !GetAtt Table.Arn
            - Effect: Allow
              Action: dynamodb:UpdateItem
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringNotLike: {dynamodb:LeadingKeys: ["#*"]}}
            - Effect: Allow
              Action: dynamodb:UpdateItem
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringEquals: {dynamodb:LeadingKeys: ["#change", "#finding", "#memory", "#state", "#success", "#webhook"]}}
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:BatchWriteItem]
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringEquals: {dynamodb:LeadingKeys: ["#retention"]}}
      EventInvokeConfig:
        MaximumRetryAttempts: 0 # the next run goes on from the same place
        DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}
      Events:
        Check: {Type: Schedule, Properties: {Schedule: rate(5 minutes)}}

  # Images

  ConvertImages:
    Type: AWS::Serverless::Function
    Properties:
      Handler: convert_images.handler
      Timeout: 900 # for a backfill
      Environment:
        Variables:
          SITEGAUGE_BUCKET: !Sub ["sitegauge-${Id}", {Id: !Select [2, !Split [/, !Ref AWS::StackId]]}]
      Policies:
        - Statement:
            - Effect: Allow
              Action: s3:ListBucket
              Resource: !Sub
                - arn:${AWS::Partition}:s3:::sitegauge-${Id}
                - {Id: !Select [2, !Split [/, !Ref AWS::StackId]]}
            - Effect: Allow
              Action: s3:GetObject
              Resource: !Sub
                - arn:${AWS::Partition}:s3:::sitegauge-${Id}/*
                - {Id: !Select [2, !Split [/, !Ref AWS::StackId]]}
            - Effect: Allow
              Action: s3:PutObject
              Resource: !Sub
                - arn:${AWS::Partition}:s3:::sitegauge-${Id}/thumbnails/*
                - {Id: !Select [2, !Split [/, !Ref AWS::StackId]]}
      EventInvokeConfig: {DestinationConfig: {OnFailure: {Type: SQS, Destination: !GetAtt FailureQueue.Arn}}}
      Events:
        Screenshot:
          Type: S3
          Properties:
            Bucket: !Ref Bucket
            Events: s3:ObjectCreated:*
            Filter: {S3Key: {Rules: [{Name: prefix, Value: screenshots/}, {Name: suffix, Value: .png}]}}

  OptimizeImageHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: optimize_image.http
      MemorySize: 3008
      Policies: [!Ref LargeAnswerPolicy]
      Events:
        Get: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /api/v1/images/optimize}}

  # Every route that no other function has

  ApiHttp:
    Type: AWS::Serverless::Function
    Properties:
      Handler: api.http
      Layers: [!Ref FingerprintsLayer] # to compare captures by the same rules as the collecting functions
      Policies:
        - !Ref ReadTablePolicy
        - !Ref LargeAnswerPolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:BatchWriteItem, dynamodb:DeleteItem]
              Resource: !GetAtt Table.Arn
              Condition: {ForAllValues:StringEquals: {dynamodb:LeadingKeys: ["#site", "#former-site", "#removed-site", "#expectations"]}}
            # To dismiss a finding is to work out the site's findings, changes and state again.
            - Effect: Allow
              Action: [dynamodb:UpdateItem, dynamodb:BatchWriteItem, dynamodb:DeleteItem]
              Resource: !GetAtt Table.Arn
              Condition:
                ForAllValues:StringEquals:
                  dynamodb:LeadingKeys: ["#change", "#dismissal", "#finding", "#memory", "#state", "#unfinished"]
            # Without ListBucket, S3 answers 403 for a missing object, not 404.
            - Effect: Allow
              Action: [s3:GetObject, s3:ListBucket]
              Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
      Events:
        Root: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /}}
        Others: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: ANY, Path: "/{proxy+}"}}

  # Logs and alarms

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  ApiLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  FailureQueue:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600 # 14 days, the most
      SqsManagedSseEnabled: true

  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Ref AlarmEmail}

  ManySitesFailed:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Many of today's sites failed or were never attempted. `sitegauge health` says which, and why.
      Namespace: sitegauge
      MetricName: FailureShare
      Dimensions: [{Name: stack, Value: !Ref AWS::StackName}, {Name: service, Value: sitegauge}]
      Statistic: Maximum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: !Ref FailureShareAlarm
      TreatMissingData: ignore # there is one figure a day, and it stands until the next
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  EventsGivenUp:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Lambda gave up on an event. It is in the failure queue, with the error.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt FailureQueue.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  MessagesMalformed:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A message on the topic could not be read. The log gives the cause, unless it was no JSON.
      Metrics:
        - {Id: malformed, Expression: SUM(METRICS())}
        - Id: refused
          ReturnData: false
          MetricStat:
            Metric:
              Namespace: sitegauge
              MetricName: MalformedMessages
              Dimensions: [{Name: stack, Value: !Ref AWS::StackName}, {Name: service, Value: sitegauge}]
            Period: 300
            Stat: Sum
        # What is no JSON passes no filter policy, so no function sees it.
        - Id: filtered
          ReturnData: false
          MetricStat:
            Metric:
              Namespace: AWS/SNS
              MetricName: NumberOfNotificationsFilteredOut-InvalidMessageBody
              Dimensions:
                - Name: TopicName
                  Value: !If
                    - HasOwnTopic
                    - !GetAtt Topic.TopicName
                    - !Select [5, !Split [":", !Sub "${ExistingTopicArn}:::::"]] # padded, since it may be empty
            Period: 300
            Stat: Sum
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

  JobsLost:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Work that was answered with 202 ended without a result. The log gives the cause.
      Metrics:
        - {Id: lost, Expression: SUM(METRICS())}
        - Id: lighthouse
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref LighthouseJob}]}
            Period: 300
            Stat: Sum
        - Id: analyze
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref AnalyzeJob}]}
            Period: 300
            Stat: Sum
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

Outputs:
  ApiUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  Table:
    Description: SITEGAUGE_TABLE
    Value: !Ref Table
  Bucket:
    Description: SITEGAUGE_BUCKET
    Value: !Ref Bucket
  Topic:
    Description: SITEGAUGE_TOPIC
    Value: !If [HasOwnTopic, !Ref Topic, !Ref ExistingTopicArn]
  AlarmTopic:
    Value: !Ref AlarmTopic
  FailureQueue:
    Value: !Ref FailureQueue
  FunctionLogs:
    Value: !Ref FunctionLogs
