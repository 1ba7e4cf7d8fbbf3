<!-- A tree for each of the domain's actions. A real one would drive and grip where these sleep. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Move">
    <Sequence>
      <Script code="words := 'driving to ' .. arg0"/>
      <Say text="{words}"/>
      <Sleep msec="1000"/>
    </Sequence>
  </BehaviorTree>
  <BehaviorTree ID="Pick">
    <RetryUntilSuccessful num_attempts="3">
      <Sequence>
        <Script code="words := 'gripping ' .. arg0"/>
        <Say text="{words}"/>
        <Sleep msec="500"/>
      </Sequence>
    </RetryUntilSuccessful>
  </BehaviorTree>
  <BehaviorTree ID="Place">
    <Sequence>
      <Script code="words := 'releasing ' .. arg0"/>
      <Say text="{words}"/>
      <Sleep msec="500"/>
    </Sequence>
  </BehaviorTree>
</root>
